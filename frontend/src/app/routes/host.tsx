import { Group } from "@mantine/core";
import { Workbench } from "@/app/workbench/workbench";
import { GiveSidButton } from "@/features/corrections/correction-buttons";
import { SignNotice } from "@/features/coverage/sign";
import { ExportButtons } from "@/features/exports/export-buttons";
import { HostNextSteps } from "@/features/findings/next-steps";
import { UsedSpace } from "@/features/history/used-space";
import { useHost } from "@/features/hosts/api";
import { Evidence } from "@/features/hosts/evidence";
import { MoveHostButton } from "@/features/hosts/moving";
import { RetiredNotice, RetirementButton } from "@/features/hosts/retirement";
import { LoadTab } from "@/features/load/load-tab";
import { MaintenanceNotice } from "@/features/systems/maintenance-notice";
import { ViewToggle } from "@/features/topology/host-topology";
import { useUrlState } from "@/shared/lib/use-url-state";
import { SystemLinks } from "@/shared/ui/links";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";
import { OffBadge } from "@/shared/ui/power-state";
import { StatusBadge, ToneBadge } from "@/shared/ui/status-badge";
import { RulesOffBadge, WaivedCount } from "@/shared/ui/system-badges";
import { UrlTabs } from "@/shared/ui/url-tabs";
import { historyTabs } from "./history";

export default function HostRoute({ id }: { id: number }) {
  const tab = useUrlState().get("tab");
  const showsDisks = !tab || tab === "past";
  return (
    <Loaded query={useHost(id)}>
      {(host) => {
        const errors = Object.keys(host.problems).length;
        return (
          <Page
            title={host.name}
            landscape={host.landscape}
            beside={
              <>
                {host.retired_at ? (
                  <ToneBadge tone="stale">Retired</ToneBadge>
                ) : (
                  <StatusBadge status={host.status} stale={host.stale} />
                )}
                <WaivedCount count={host.findings.filter((finding) => finding.waived).length} />
                <OffBadge host={host} />
                <RulesOffBadge rules={host.rules_off} />
                <Hint>
                  {host.systems.length ? (
                    <>
                      Host of <SystemLinks systems={host.systems} />
                    </>
                  ) : (
                    !host.retired_at && "No SID"
                  )}
                  {host.landscape !== "default" && ` · landscape ${host.landscape}`}
                </Hint>
              </>
            }
            actions={
              <Group gap="xs">
                {host.systems.length === 0 && host.reported_at && !host.retired_at && <GiveSidButton host={host} />}
                {!tab && host.topology && <ExportButtons list="host-disks" filters={{ host_id: id }} />}
                {showsDisks && <ViewToggle />}
                <MoveHostButton host={host} from={host.landscape} />
                <RetirementButton host={host} />
              </Group>
            }
          >
            <RetiredNotice host={host} />
            <SignNotice host={host} />
            <MaintenanceNotice systems={host.systems} hosts={[host]} />
            <UrlTabs
              tabs={{
                disks: {
                  label: "Disks and findings",
                  content: (
                    <>
                      <HostNextSteps host={host} />
                      <Workbench hosts={[host]} />
                    </>
                  ),
                },
                load: { label: "Load", content: <LoadTab scope={{ host_id: id }} /> },
                ...historyTabs({ host_id: id }),
                space: { label: "Used space", content: <UsedSpace hosts={[host]} /> },
                evidence: {
                  label: errors ? "Evidence and errors" : "Evidence",
                  count: errors,
                  content: <Evidence host={host} />,
                },
              }}
            />
          </Page>
        );
      }}
    </Loaded>
  );
}
