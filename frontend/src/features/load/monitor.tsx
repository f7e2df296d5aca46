import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, unwrap } from "@/shared/api/client";
import { refreshInterval } from "@/shared/api/refresh";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import type { HostLoad, Scope } from "./api";
import type { Period } from "./period";

/** Reading this has the server ask Azure Monitor for what it lacks of the period. */
export function useMonitor(scope: Scope, period: Period) {
  const client = useQueryClient();
  const query = useQuery({
    queryKey: ["load-monitor", scope, period],
    queryFn: () => unwrap(api.GET("/api/v1/load/monitor", { params: { query: { ...scope, ...period } } })),
    refetchInterval: ({ state }) => refreshInterval(state.data?.hosts.some((each) => each.is_asking)),
  });
  const asking = query.data?.hosts.filter((each) => each.is_asking).length ?? 0;
  useEffect(() => {
    if (asking === 0) return;
    // This runs when one more host has its answer.
    return () => {
      for (const key of ["load-verdicts", "load"]) void client.invalidateQueries({ queryKey: [key] });
    };
  }, [asking, client]);
  return { hosts: query.data?.hosts ?? [], isAsking: asking > 0, error: query.error };
}

export function MonitorNotices({ monitor, hostId }: { monitor: ReturnType<typeof useMonitor>; hostId?: number }) {
  const own = monitor.hosts.find((each) => each.id === hostId);
  return (
    <>
      <ErrorNotice error={monitor.error} />
      {monitor.isAsking && (
        <Notice tone="info" role="status">
          Diskscape is asking Azure Monitor for the load of this period. The page updates by itself.
        </Notice>
      )}
      {own?.problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      {own?.notes.map((note) => (
        <Hint key={note}>{note}</Hint>
      ))}
    </>
  );
}

export function aboutSources({ sources }: HostLoad) {
  const from = `From ${sources.join(" and ")}.`;
  if (!sources.includes("Azure Monitor")) return from;
  if (sources.length > 1) {
    return `${from} Azure Monitor shows how near the VM was to its limits, and fills gaps with averages over one minute or more, which hide shorter peaks.`;
  }
  return (
    `${from} Azure Monitor gives averages over one minute or more, so 15 seconds at a limit look like 25% load. ` +
    "It has one latency for reads and writes on disks, and none on NVMe. " +
    "For a period of more than two days its averages are longer: zoom in to get minutes."
  );
}
