import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";

/** Whose history. With neither id, the whole landscape's. */
export type Scope = { host_id?: number; system_id?: number };
export type Entry = Schemas["EntryOut"];
export type FindingEvent = Schemas["EventOut"];
export type FindingHistory = Schemas["StoryOut"];
export type VolumeSpace = Schemas["VolumeSpaceOut"];

type Filters = { q?: string; only?: "changes" | "findings"; info?: boolean; until?: string };

const TRENDS_MS = 300_000;

export const useTimeline = (scope: Scope, filters: Filters) =>
  usePaged(["history", scope, filters], (range) =>
    unwrap(api.GET("/api/v1/history", { params: { query: { ...scope, ...filters, ...range } } })),
  );

/** A system whose hosts have all left has no page of its own, but its timeline still names it. */
export function useFormerSystem(system_id: number, enabled: boolean) {
  const { data } = useQuery({
    queryKey: ["former-system", system_id],
    queryFn: () => unwrap(api.GET("/api/v1/history", { params: { query: { system_id, info: true } } })),
    enabled,
    refetchInterval: false,
  });
  return enabled ? data?.items.flatMap((entry) => entry.systems).find(({ id }) => id === system_id) : undefined;
}

export const useHostsAt = (scope: Scope, at: string) =>
  useQuery({
    queryKey: ["topology-at", scope, at],
    queryFn: () => unwrap(api.GET("/api/v1/history/topology", { params: { query: { ...scope, at } } })),
  });

export const useDifference = (scope: Scope, since: string, until: string | undefined) =>
  useQuery({
    queryKey: ["difference", scope, since, until],
    queryFn: () => unwrap(api.GET("/api/v1/history/difference", { params: { query: { ...scope, since, until } } })),
  });

export const useOpenCounts = (scope: Scope, days: number) =>
  useQuery({
    queryKey: ["open-findings", scope, days],
    queryFn: () => unwrap(api.GET("/api/v1/history/open-findings", { params: { query: { ...scope, days } } })),
    placeholderData: keepPreviousData,
  });

export const useSpace = (host_id: number, days: number) =>
  useQuery({
    queryKey: ["space", host_id, days],
    queryFn: () => unwrap(api.GET("/api/v1/hosts/{host_id}/space", { params: { path: { host_id }, query: { days } } })),
    refetchInterval: TRENDS_MS,
  });

export const useFindingHistory = (finding_id: number) =>
  useQuery({
    queryKey: ["finding", finding_id],
    queryFn: () => unwrap(api.GET("/api/v1/findings/{finding_id}", { params: { path: { finding_id } } })),
  });
