import { Group } from "@mantine/core";
import { Workbench } from "@/app/workbench/workbench";
import { useSystem } from "@/features/systems/api";
import { EditSystemButton } from "@/features/systems/edit-system";
import { SystemSummary, UnknownNotice } from "@/features/systems/system-summary";
import { ViewToggle } from "@/features/topology/host-topology";
import { Loaded } from "@/shared/ui/loaded";
import { Page } from "@/shared/ui/page";

export default function SystemRoute({ id }: { id: number }) {
  return (
    <Loaded query={useSystem(id)}>
      {(system) => (
        <Page
          title={system.sid}
          beside={<SystemSummary system={system} />}
          actions={
            <Group gap="xs">
              <ViewToggle />
              <EditSystemButton system={system} />
            </Group>
          }
        >
          <UnknownNotice system={system} />
          <Workbench hosts={system.hosts} sids={[system, system.database_system].flatMap((each) => each?.sid ?? [])} />
        </Page>
      )}
    </Loaded>
  );
}
