import { Button, Group } from "@mantine/core";
import { Link } from "react-router";
import { Workbench } from "@/app/workbench/workbench";
import { SideBySide } from "@/features/compare/side-by-side";
import { SystemPicker } from "@/features/compare/system-picker";
import { SystemCost } from "@/features/cost/system-cost";
import { ExportButtons } from "@/features/exports/export-buttons";
import { SystemNextSteps } from "@/features/findings/next-steps";
import { SystemVerdict } from "@/features/findings/verdict";
import { useFormerSystem } from "@/features/history/api";
import { UsedSpace } from "@/features/history/used-space";
import { CopyNotices } from "@/features/hosts/moving";
import { LoadTab } from "@/features/load/load-tab";
import { useSystem } from "@/features/systems/api";
import { EditSystemButton } from "@/features/systems/edit-system";
import { MaintenanceNotice } from "@/features/systems/maintenance-notice";
import { SystemSummary } from "@/features/systems/system-summary";
import { ViewToggle } from "@/features/topology/host-topology";
import { hasStatus } from "@/shared/api/client";
import type { SystemDetail } from "@/shared/api/types";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Loaded } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";
import { historyTabs } from "./history";

export default function SystemRoute({ id }: { id: number }) {
  const query = useSystem(id);
  const former = useFormerSystem(id, hasStatus(query.error, 404));
  if (!former) return <Loaded query={query}>{(system) => <CurrentSystem system={system} />}</Loaded>;
  return (
    <Page title={former.sid}>
      <Notice tone="stale" title="This system no longer has a host.">
        Only its history is left.
      </Notice>
      <UrlTabs tabs={historyTabs({ system_id: id })} />
    </Page>
  );
}

function CurrentSystem({ system }: { system: SystemDetail }) {
  const url = useUrlState();
  const tab = url.get("tab");
  const showsDisks = !tab || tab === "past";
  const otherId = url.id("other");
  const sids = [system, system.database_system].flatMap((each) => each?.sid ?? []);
  const disks = (
    <>
      <SystemVerdict system={system} />
      <SystemNextSteps
        system={system}
        settings={<EditSystemButton system={system} label="Set where its database runs" />}
      />
      <Workbench hosts={system.hosts} sids={sids} />
    </>
  );
  const compare = (
    <>
      <SystemPicker param="other" label="Second system" placeholder="None: compare its own hosts" />
      <SideBySide systemId={system.id} otherId={otherId} />
    </>
  );
  return (
    <Page
      title={system.sid}
      landscape={system.landscape}
      beside={<SystemSummary system={system} />}
      actions={
        <Group gap="xs">
          {!tab && <ExportButtons list="system-disks" filters={{ system_id: system.id, whole_hosts: true }} />}
          {tab === "cost" && <ExportButtons list="cost" filters={{ system_id: system.id }} />}
          {showsDisks && <ViewToggle />}
          <Button component={Link} to={`/systems/${system.id}/golive`} variant="default" size="xs">
            Go-live
          </Button>
          <Button component={Link} to={`/readiness/systems/${system.id}`} variant="default" size="xs">
            Readiness
          </Button>
          <EditSystemButton system={system} />
        </Group>
      }
    >
      <CopyNotices system={system} />
      <MaintenanceNotice systems={[system, system.database_system ?? system]} hosts={system.hosts} />
      <UrlTabs
        tabs={{
          disks: { label: "Disks and findings", content: disks },
          load: { label: "Load", content: <LoadTab scope={{ system_id: system.id }} /> },
          ...historyTabs({ system_id: system.id }, sids),
          space: { label: "Used space", content: <UsedSpace hosts={system.hosts} sids={sids} /> },
          cost: { label: "Cost", content: <SystemCost systemId={system.id} /> },
          compare: { label: "Compare", content: compare },
        }}
      />
    </Page>
  );
}
