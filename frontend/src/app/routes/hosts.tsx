import { Group } from "@mantine/core";
import { AzureNotice } from "@/features/azure/azure-notice";
import { GiveSidButton } from "@/features/corrections/correction-buttons";
import { AddHostButton } from "@/features/enrolment/add-host-button";
import { ExportButtons } from "@/features/exports/export-buttons";
import type { HostFilters } from "@/features/hosts/api";
import { HostsTable } from "@/features/hosts/hosts-table";
import { RefusedMachines } from "@/features/hosts/refused-machines";
import { ImportHostButton } from "@/features/import/import-host-button";
import { useLandscape } from "@/shared/api/overview";
import type { Host } from "@/shared/api/types";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

const slots = {
  giveSid: (host: Host) => <GiveSidButton host={host} />,
  actions: (filters: HostFilters) => <ExportButtons list="host-disks" filters={filters} />,
};

export default function HostsRoute() {
  const landscape = useLandscape().data;
  const unassigned = Object.values(landscape?.unassigned_hosts ?? {}).reduce((sum, count) => sum + count, 0);
  return (
    <Page
      title="Hosts"
      actions={
        <Group gap="xs">
          <ImportHostButton />
          <AddHostButton />
        </Group>
      }
    >
      <AzureNotice />
      <UrlTabs
        tabs={{
          all: { label: "All hosts", count: landscape?.hosts, content: <HostsTable {...slots} /> },
          unassigned: { label: "No SID", count: unassigned, content: <HostsTable unassigned {...slots} /> },
          retired: {
            label: "Retired",
            count: landscape?.retired_hosts,
            content: <HostsTable retired {...slots} />,
          },
          refused: { label: "Refused machines", count: landscape?.refused_hosts, content: <RefusedMachines /> },
        }}
      />
    </Page>
  );
}
