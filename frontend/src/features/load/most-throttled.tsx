import { Group, Paper, Stack, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { formatTime, plural } from "@/shared/lib/format";
import { Hint } from "@/shared/ui/page";
import { formatDuration } from "./points";

const TITLE = "Most throttled in the last 7 days";

/** Shows nothing without episodes, since that says nothing of the systems that have no samples. */
export function MostThrottled() {
  const systems = useQuery({
    queryKey: ["most-throttled"],
    queryFn: () => unwrap(api.GET("/api/v1/load/throttled")),
  }).data;
  if (!systems?.length) return null;
  return (
    <Paper component="section" aria-label={TITLE} withBorder p="xs">
      <Stack gap={4} fz={13}>
        <Title order={2} fz={13}>
          {TITLE}
        </Title>
        {systems.map(({ id, sid, landscape, seconds, episodes, latest_at: at }) => (
          <Group key={id} justify="space-between" gap="0 10px" title={`The latest episode ended on ${formatTime(at)}`}>
            <span>
              <Link to={`/systems/${id}?tab=load&hours=168`}>{sid}</Link> {landscape !== "default" && landscape}
            </span>
            <Hint>
              {formatDuration(seconds)} in {plural(episodes, "episode")}
            </Hint>
          </Group>
        ))}
      </Stack>
    </Paper>
  );
}
