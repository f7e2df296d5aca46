import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import { refreshOnConflict } from "./conflict";
import type { paths } from "./schema";
import type { Schemas } from "./types";

export type Waiver = Schemas["WaiverOut"];
export type WaiverTarget =
  { finding_id: number; seen: Schemas["SeenFinding"] } | { system_id: number; item: string; seen: Schemas["SeenGaps"] };
type Query = NonNullable<paths["/api/v1/waivers"]["get"]["parameters"]["query"]>;

export const getWaivers = (query: Query) => unwrap(api.GET("/api/v1/waivers", { params: { query } }));

export const useWaivers = (query: Query, enabled = true) =>
  useQuery({ queryKey: ["waivers", query], queryFn: () => getWaivers(query), enabled });

/** One request serves every finding on a page. */
export const useWaiverRequests = () => useWaivers({ state: "requested", limit: 1000 });

export const askForWaiver = (body: Schemas["WaiverIn"]) =>
  unwrap(api.POST("/api/v1/waivers", { body })).catch(refreshOnConflict);

export const decideWaiver = (waiver_id: number, body: Schemas["WaiverDecisionIn"]) =>
  unwrap(api.POST("/api/v1/waivers/{waiver_id}/decision", { params: { path: { waiver_id } }, body }));

export const endWaiver = (waiver_id: number, reason: string) =>
  unwrap(api.POST("/api/v1/waivers/{waiver_id}/end", { params: { path: { waiver_id } }, body: { reason } }));
