import { Button, Group } from "@mantine/core";
import { Link } from "react-router";
import { AddRunButton } from "@/features/benchmarks/add-run";
import { useVolumeRuns, type VolumeRef } from "@/features/benchmarks/api";
import { NoRuns } from "@/features/benchmarks/no-runs";
import { usePickedInUrl, whole } from "@/features/benchmarks/volume-picker";
import { VolumeRuns } from "@/features/benchmarks/volume-runs";
import { plannerPath } from "@/features/benchmarks/wording";
import { useHost } from "@/features/hosts/api";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";
import { NotFoundRoute } from "./not-found";

export default function VolumeBenchmarksRoute() {
  const volume = whole(usePickedInUrl());
  return volume ? <VolumePage volume={volume} /> : <NotFoundRoute />;
}

function VolumePage({ volume }: { volume: VolumeRef }) {
  const runs = useVolumeRuns(volume);
  return (
    <Loaded query={useHost(volume.host_id)}>
      {(host) => (
        <Page
          title={`Benchmarks of ${volume.mount}`}
          beside={
            <Hint>
              on <Link to={`/hosts/${host.id}`}>{host.name}</Link>
            </Hint>
          }
          actions={
            <Group gap="xs">
              <Button component={Link} to={plannerPath(volume)} variant="default" size="compact-sm">
                Plan a change
              </Button>
              <AddRunButton volume={volume} />
            </Group>
          }
        >
          <Loaded query={runs}>
            {({ items, total }) =>
              total ? <VolumeRuns mount={volume.mount} runs={items} total={total} /> : <NoRuns mount={volume.mount} />
            }
          </Loaded>
        </Page>
      )}
    </Loaded>
  );
}
