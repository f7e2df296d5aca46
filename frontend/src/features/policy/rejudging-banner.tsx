import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, unwrap } from "@/shared/api/client";
import { refreshInterval } from "@/shared/api/refresh";
import type { Schemas } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { SWEEP_STEPS } from "@/shared/lib/sweep-steps";
import { Notice } from "@/shared/ui/notice";

const isRunning = (progress?: Schemas["RejudgingOut"]) =>
  !!progress && progress.left + progress.found_left + progress.first_sweeps.length > 0;

/** On every page, because any list may be incomplete, or of the earlier policy, until this is over. */
export function RejudgingBanner() {
  const client = useQueryClient();
  const progress = useQuery({
    queryKey: ["rejudging"],
    queryFn: () => unwrap(api.GET("/api/v1/rejudging")),
    refetchInterval: ({ state }) => refreshInterval(isRunning(state.data)),
  }).data;
  const running = isRunning(progress);

  // The warning must not go while the page still shows what it warned of.
  const wasRunning = useRef(false);
  useEffect(() => {
    if (wasRunning.current && !running) void client.invalidateQueries();
    wasRunning.current = running;
  }, [running, client]);

  // Systems appear as they are found.
  const tenths = progress?.found_left ? Math.ceil(10 * (1 - progress.found_left / progress.found)) : 0;
  useEffect(() => {
    if (tenths > 0) void client.invalidateQueries();
  }, [tenths, client]);

  if (!progress || !running) return null;
  const { left, total, found, found_left: foundLeft, first_sweeps: sweeps } = progress;
  if (sweeps.length > 0 || foundLeft > 0) {
    const steps = new Set(sweeps.flatMap((step) => (step ? [SWEEP_STEPS[step]] : [])));
    return (
      <Notice tone="info" title="Diskscape is looking for SAP systems in Azure.">
        <progress aria-label="VMs checked" max={found || 1} value={foundLeft ? found - foundLeft : undefined} />{" "}
        {sweeps.length > 0 && `It has ${plural(sweeps.length, "subscription")} left to read. `}
        {steps.size > 0 && `It is now reading ${[...steps].join(", ")}. `}
        {found > 0 && `It has checked ${found - foundLeft} of the ${plural(found, "SAP VM")} found so far.`}
      </Notice>
    );
  }
  return (
    <Notice tone="stale" title="Hosts are being checked again.">
      <progress aria-label="Hosts checked again" max={total} value={total - left} /> {left} of {plural(total, "host")}{" "}
      to go. Until then, results may come from the earlier policy or rules.
    </Notice>
  );
}
