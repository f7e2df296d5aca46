import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";

export type RunSummary = Schemas["RunOut"];
export type RunDetail = Schemas["RunDetailOut"];
export type Explained = Schemas["ExplainedOut"];
export type VolumeRef = { host_id: number; mount: string };

export const useRuns = (filters: { q?: string }) =>
  usePaged(["benchmarks", filters], (range) =>
    unwrap(api.GET("/api/v1/benchmarks", { params: { query: { ...filters, ...range } } })),
  );

export const useVolumeRuns = (volume: VolumeRef, limit = 500) =>
  useQuery({
    queryKey: ["volume-benchmarks", volume, limit],
    queryFn: () => unwrap(api.GET("/api/v1/benchmarks", { params: { query: { ...volume, limit } } })),
  });

export const useRun = (run_id: number) =>
  useQuery({
    queryKey: ["benchmark", run_id],
    queryFn: () => unwrap(api.GET("/api/v1/benchmarks/{run_id}", { params: { path: { run_id } } })),
  });

export const useHostSearch = (q: string) =>
  useQuery({
    queryKey: ["host-search", q],
    queryFn: () => unwrap(api.GET("/api/v1/hosts", { params: { query: { q: q || undefined, limit: 50 } } })),
    placeholderData: keepPreviousData,
  });

export const useHostVolumes = (host_id: number | undefined) =>
  useQuery({
    queryKey: ["host", host_id],
    queryFn: () => unwrap(api.GET("/api/v1/hosts/{host_id}", { params: { path: { host_id: host_id ?? 0 } } })),
    enabled: !!host_id,
  });

export const addRun = (body: Schemas["UploadIn"]) => unwrap(api.POST("/api/v1/benchmarks", { body }));

export const explainOutput = (body: Schemas["ExplainIn"]) =>
  unwrap(api.POST("/api/v1/benchmarks/explanation", { body }));

export const removeRun = (run_id: number) =>
  unwrap(api.DELETE("/api/v1/benchmarks/{run_id}", { params: { path: { run_id } } }));
