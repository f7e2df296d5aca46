import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";

export type Comparison = Schemas["ComparisonOut"];

export const useComparison = (system_id: number, query: { other_id?: number; tier?: Comparison["tier"] }) =>
  useQuery({
    queryKey: ["comparison", system_id, query],
    queryFn: () =>
      unwrap(api.GET("/api/v1/systems/{system_id}/comparison", { params: { path: { system_id }, query } })),
  });

export const useSystemSearch = (q: string) =>
  useQuery({
    queryKey: ["system-search", q],
    queryFn: () => unwrap(api.GET("/api/v1/systems", { params: { query: { q, limit: 50 } } })),
    placeholderData: keepPreviousData,
    refetchInterval: false,
  });

export const useChosenSystem = (system_id: number | undefined) =>
  useQuery({
    queryKey: ["system", system_id],
    queryFn: system_id
      ? () => unwrap(api.GET("/api/v1/systems/{system_id}", { params: { path: { system_id } } }))
      : skipToken,
    refetchInterval: false,
  });
