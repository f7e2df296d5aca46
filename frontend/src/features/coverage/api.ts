import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";

export type EstateVm = Schemas["EstateVmOut"];
export type VmState = EstateVm["state"];

export const useCoverageTotals = () =>
  useQuery({ queryKey: ["coverage", "totals"], queryFn: () => unwrap(api.GET("/api/v1/coverage/totals")) });

export const listVms = (query: { state?: VmState; q?: string; host_id?: number; limit: number; offset?: number }) =>
  unwrap(api.GET("/api/v1/coverage/vms", { params: { query } }));

export const decide = (body: Schemas["VmDecisionIn"]) => unwrap(api.POST("/api/v1/coverage/decisions", { body }));
