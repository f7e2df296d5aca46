import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { DataTable } from "@/shared/ui/data-table";
import { Section } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { formatDuration } from "./points";

/** Shows nothing without episodes, since that says nothing of the systems that have no samples. */
export function MostThrottled() {
  const systems = useQuery({
    queryKey: ["most-throttled"],
    queryFn: () => unwrap(api.GET("/api/v1/load/throttled")),
  }).data;
  if (!systems?.length) return null;
  return (
    <Section title="Most throttled in the last 7 days">
      <DataTable
        label="Most throttled systems"
        rows={systems}
        columns={{
          System: ({ id, sid }) => <Link to={`/systems/${id}?tab=load&hours=168`}>{sid}</Link>,
          Landscape: systems.some(({ landscape }) => landscape !== "default") && (({ landscape }) => landscape),
          "Time at a limit": ({ seconds }) => formatDuration(seconds),
          Episodes: ({ episodes }) => episodes,
          "Latest ended": ({ latest_at: at }) => <Time at={at} />,
        }}
      />
    </Section>
  );
}
