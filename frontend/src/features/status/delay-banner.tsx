import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { Notice } from "@/shared/ui/notice";
import { Time } from "@/shared/ui/time";

/** On every page, because a status stays as it was, green too, while nothing judges. */
export function DelayBanner() {
  const client = useQueryClient();
  const { worker_silent_since: silent, report_waiting_since: waiting } =
    useQuery({ queryKey: ["judging-delay"], queryFn: () => unwrap(api.GET("/api/v1/judging-delay")) }).data ?? {};
  const isBehind = !!(silent || waiting);

  // The warning must not go while the page still shows what it warned of.
  const wasBehind = useRef(false);
  useEffect(() => {
    if (wasBehind.current && !isBehind) void client.invalidateQueries();
    wasBehind.current = isBehind;
  }, [isBehind, client]);

  if (!isBehind) return null;
  return (
    <Notice tone="critical" role="alert" title="Statuses may be out of date, even an OK.">
      {silent && (
        <>
          No worker has run since <Time at={silent} />, so nothing is checked and no alert is sent.{" "}
        </>
      )}
      {waiting && (
        <>
          A report has been waiting to be checked since <Time at={waiting} />.{" "}
        </>
      )}
      <Link to="/status">See what to do</Link>
    </Notice>
  );
}
