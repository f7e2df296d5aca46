import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import type { Filters, Grouping, Order } from "./view";

export type FindingGroup = Schemas["GroupOut"];
export type Chosen = Schemas["ChoiceIn"];
export type Outcome = Schemas["BulkOut"];

export const useFindings = (filters: Filters, order: Order, param: string) =>
  usePaged(
    ["findings", filters, order],
    (range) => unwrap(api.GET("/api/v1/findings", { params: { query: { ...filters, ...order, ...range } } })),
    { param },
  );

export const useGroups = (filters: Filters, by: Grouping) =>
  usePaged(["finding-groups", filters, by], (range) =>
    unwrap(api.GET("/api/v1/finding-groups", { params: { query: { ...filters, by, ...range } } })),
  );

export const useOwners = () =>
  useQuery({ queryKey: ["finding-owners"], queryFn: () => unwrap(api.GET("/api/v1/finding-owners")) });

export const assign = (body: Schemas["BulkAssignmentIn"]) =>
  unwrap(api.POST("/api/v1/finding-actions/assignment", { body }));

export const comment = (body: Schemas["BulkCommentIn"]) =>
  unwrap(api.POST("/api/v1/finding-actions/comment", { body }));

export const setDueDate = (body: Schemas["BulkDueDateIn"]) =>
  unwrap(api.POST("/api/v1/finding-actions/due-date", { body }));

export const askForWaivers = (body: Schemas["BulkWaiverIn"]) =>
  unwrap(api.POST("/api/v1/finding-actions/waiver", { body }));

export const makePlan = (findings: Chosen) => unwrap(api.POST("/api/v1/finding-actions/plan", { body: { findings } }));
