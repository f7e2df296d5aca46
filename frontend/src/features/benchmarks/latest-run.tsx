import { Group, Text } from "@mantine/core";
import { Link } from "react-router";
import { plural } from "@/shared/lib/format";
import { Hint } from "@/shared/ui/page";
import { Age } from "@/shared/ui/time";
import { useVolumeRuns, type VolumeRef } from "./api";
import { RunBadges } from "./badges";
import { plannerPath, volumePath } from "./wording";

/** For a volume's selection panel. The planner knows only Azure's disks. */
export function LatestRun({ onDisks, ...volume }: VolumeRef & { onDisks: boolean }) {
  const { data } = useVolumeRuns(volume, 1);
  const run = data?.items[0];
  return (
    <div>
      <Text fw={700} size="sm">
        Benchmarks
      </Text>
      {run && (
        <Hint>
          <RunBadges run={run} /> <Link to={`/benchmarks/${run.id}`}>{run.workload}</Link>, <Age at={run.ran_at} />
        </Hint>
      )}
      <Group gap="sm" fz={13}>
        <Link to={volumePath(volume)}>
          {data?.total ? `Trend and ${plural(data.total, "run")}` : "Run the first one"}
        </Link>
        {onDisks && <Link to={plannerPath(volume)}>Plan a change</Link>}
      </Group>
    </div>
  );
}
