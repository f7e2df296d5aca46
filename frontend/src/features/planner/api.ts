import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { operations } from "@/shared/api/schema";
import type { Schemas } from "@/shared/api/types";

export type VolumePlan = Schemas["VolumePlanOut"];
export type Design = Required<VolumePlan["design"]>;
export type PlanQuery = NonNullable<operations["plan_volume"]["parameters"]["query"]>;

export const useChoices = () =>
  useQuery({
    queryKey: ["planner-choices"],
    queryFn: () => unwrap(api.GET("/api/v1/planner/choices")),
    refetchInterval: false,
  });

export const usePlan = (query: PlanQuery) =>
  useQuery({
    queryKey: ["planner", query],
    queryFn: () => unwrap(api.GET("/api/v1/planner", { params: { query } })),
    placeholderData: keepPreviousData,
  });
