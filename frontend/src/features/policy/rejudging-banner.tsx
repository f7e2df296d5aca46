import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, unwrap } from "@/shared/api/client";
import { refreshInterval } from "@/shared/api/refresh";
import { plural } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";

/** On every page, because any verdict may be one of the earlier policy until this is over. */
export function RejudgingBanner() {
  const client = useQueryClient();
  const { left = 0, total = 0 } =
    useQuery({
      queryKey: ["rejudging"],
      queryFn: () => unwrap(api.GET("/api/v1/rejudging")),
      refetchInterval: ({ state }) => refreshInterval(!!state.data?.left),
    }).data ?? {};

  // The warning must not go while the page still shows what it warned of.
  const wasRunning = useRef(false);
  useEffect(() => {
    if (wasRunning.current && left === 0) void client.invalidateQueries();
    wasRunning.current = left > 0;
  }, [left, client]);

  if (left === 0) return null;
  return (
    <Notice tone="stale" title="Hosts are being judged again.">
      <progress aria-label="Hosts judged again" max={total} value={total - left} /> {left} of {plural(total, "host")} to
      go. Until then, verdicts may be those of the earlier policy or rules.
    </Notice>
  );
}
