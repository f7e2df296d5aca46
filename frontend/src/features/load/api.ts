import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { BROWSER_ZONE } from "@/shared/lib/days";
import type { Period } from "./period";

export type Scope = { host_id: number } | { system_id: number };
export type HostVerdict = Schemas["HostVerdictOut"];
export type HostLoad = Schemas["LoadOut"];
export type Series = Schemas["SeriesOut"];
export type Episode = Schemas["EpisodeOut"];

/** The server words its sentences in the reader's zone. */

export const useVerdicts = (scope: Scope, period: Period) =>
  useQuery({
    queryKey: ["load-verdicts", scope, period],
    queryFn: () => unwrap(api.GET("/api/v1/load", { params: { query: { ...scope, ...period, zone: BROWSER_ZONE } } })),
    placeholderData: keepPreviousData,
  });

export const useHostLoad = (host_id: number, period: Period) =>
  useQuery({
    queryKey: ["load", host_id, period],
    queryFn: () => unwrap(api.GET("/api/v1/hosts/{host_id}/load", { params: { path: { host_id }, query: period } })),
    placeholderData: keepPreviousData,
  });

export const csvPath = (scope: Scope, period: Period) =>
  `/exports/load.csv?${new URLSearchParams(Object.entries({ ...scope, ...period }).map(([name, value]) => [name, String(value)]))}`;
