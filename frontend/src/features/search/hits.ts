import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { selecting } from "@/shared/lib/selection";

export type Hit = Schemas["Hit"];

export const KINDS: Record<Hit["kind"], string> = {
  system: "SID",
  host: "Host",
  vm: "VM",
  mount: "Mount",
  disk: "Disk",
};

export const useSearch = (q: string) =>
  useQuery({
    queryKey: ["search", q],
    queryFn: () => unwrap(api.GET("/api/v1/search", { params: { query: { q } } })),
    enabled: q !== "",
    placeholderData: keepPreviousData,
    refetchInterval: false,
  });

/** A mount or a disk opens selected on its host's page, which shows the findings of every SID. */
export function linkTo({ kind, name, system_id, host_id: hostId, disk_key }: Hit) {
  if (!hostId) return `/systems/${system_id}`;
  const host = `/hosts/${hostId}`;
  if (kind === "mount") return `${host}?${selecting({ hostId, kind, key: name })}`;
  return disk_key ? `${host}?${selecting({ hostId, kind: "source", key: disk_key })}` : host;
}

export const whereabouts = (hit: Hit) =>
  joined([
    hit.description,
    hit.kind !== "host" && hit.host && `on ${hit.host}`,
    hit.sids?.join(", "),
    hit.landscape !== "default" && `landscape ${hit.landscape}`,
    hit.retired && "retired",
  ]);
