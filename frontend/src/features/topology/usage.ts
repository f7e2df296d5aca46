import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { formatBytes } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { doubtOf, formatIops, formatMbps } from "./ceiling-wording";
import type { Volume } from "./volumes";

type Peak = Schemas["PeakOut"];
type Space = Schemas["SpacePointOut"];
export type Usage = { space?: Space; peak?: Peak };
export type Gauge = { text: string; title: string; share?: number };

/** How full and how busy each volume is now. A diagram of the past shows neither. */
export function useUsage(host_id: number): (volume: Volume) => Usage {
  const enabled = useUrlState().get("tab") !== "past";
  const path = { host_id };
  const space = useQuery({
    queryKey: ["space", host_id, 1],
    queryFn: () => unwrap(api.GET("/api/v1/hosts/{host_id}/space", { params: { path, query: { days: 1 } } })),
    enabled,
  }).data;
  const peaks = useQuery({
    queryKey: ["peaks", host_id],
    queryFn: () => unwrap(api.GET("/api/v1/hosts/{host_id}/peaks", { params: { path } })),
    enabled,
  }).data;
  return ({ key }) =>
    enabled
      ? {
          space: space?.find(({ mount }) => mount === key)?.points.at(-1),
          peak: peaks?.find(({ volume }) => volume === key),
        }
      : {};
}

const percent = (share: number) => `${Math.round(share * 100)}%`;

export function spaceGauge({ used, size }: Space): Gauge | undefined {
  if (size <= 0) return;
  const title = `${formatBytes(used)} of ${formatBytes(size)} are used`;
  return { text: `${percent(used / size)} used`, title, share: used / size };
}

/** Whichever of IOPS and throughput came closer to its ceiling. Against an unknown ceiling there is no share. */
export function peakGauge({ iops, bytes_per_s: bytes }: Peak, { ceiling }: Volume): Gauge {
  const title = `Peak of the last 24 hours: ${formatIops(Math.round(iops))} IOPS and ${formatMbps(bytes)} MB/s`;
  if (!ceiling || doubtOf(ceiling)) return { text: `peak ${formatMbps(bytes)} MB/s`, title };
  const share = Math.max(iops / (ceiling.iops.value ?? Infinity), bytes / (ceiling.throughput.value ?? Infinity));
  return { text: `peak ${percent(share)}`, title: `${title}, which is ${percent(share)} of its ceiling`, share };
}
