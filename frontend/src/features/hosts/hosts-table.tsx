import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useLandscape } from "@/shared/api/overview";
import type { Host } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { STATUSES } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { ChoiceFilter, isFiltered, NoMatch, SearchFilter } from "@/shared/ui/filters";
import { SystemLinks } from "@/shared/ui/links";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { OffBadge } from "@/shared/ui/power-state";
import { StatusBadge, ToneBadge } from "@/shared/ui/status-badge";
import { RulesOffBadge, WaivedCount } from "@/shared/ui/system-badges";
import { EvidenceAge, Time } from "@/shared/ui/time";
import { type HostFilters, useHosts } from "./api";
import { AzureSource, isFromAzureAlone } from "./host-summary";

type Props = {
  unassigned?: boolean;
  retired?: boolean;
  giveSid: (host: Host) => ReactNode;
  actions: (filters: HostFilters) => ReactNode;
};

export function HostsTable({ unassigned = false, retired = false, giveSid, actions }: Props) {
  const url = useUrlState();
  const filters = { q: url.get("q"), status: url.oneOf("status", STATUSES) };
  const list = useHosts({ ...filters, unassigned, retired });
  const landscapes = useLandscape().data?.landscapes ?? [];
  const empty = isFiltered(filters) ? (
    <NoMatch what="host" filters={filters} />
  ) : retired ? (
    <EmptyState title="No host is retired">An operator retires a host on its own page. Its history stays.</EmptyState>
  ) : unassigned ? (
    <EmptyState title="There is no host without a SID" />
  ) : (
    <EmptyState title="No host yet">
      <Link to="/settings">Connect Azure</Link>, and Diskscape finds your SAP VMs. You can also add an agent to a VM, or
      import a host.
    </EmptyState>
  );

  return (
    <>
      {unassigned && (
        <Hint>These hosts are checked, but their findings count for no system until they have a SID.</Hint>
      )}
      <Group gap="xs">
        <SearchFilter label="Search host or SID" />
        {!retired && <ChoiceFilter param="status" label="Status" choices={STATUSES} />}
        {!!list.query.data?.total && actions({ ...filters, unassigned, retired })}
      </Group>
      <PagedList list={list} empty={empty}>
        {(hosts) => (
          <DataTable
            label="Hosts"
            rows={hosts}
            minWidth={960}
            columns={{
              Host: (host) => (
                <strong>
                  <Link to={`/hosts/${host.id}`}>{host.name}</Link>
                </strong>
              ),
              Status:
                !retired &&
                ((host) => (
                  <Group gap={4}>
                    <StatusBadge status={host.status} stale={host.stale} />
                    <WaivedCount count={host.waived} />
                    <RulesOffBadge rules={host.rules_off} />
                  </Group>
                )),
              Retired: retired && ((host) => <Time at={host.retired_at} />),
              "Last report": (host) => (
                <>
                  {isFromAzureAlone(host) ? (
                    <>Azure alone {host.stale && <ToneBadge tone="stale" />}</>
                  ) : (
                    <EvidenceAge at={host.reported_at} stale={host.stale} />
                  )}{" "}
                  <OffBadge host={host} />
                </>
              ),
              SID:
                !retired &&
                ((host) =>
                  host.systems.length ? (
                    <SystemLinks systems={host.systems} />
                  ) : (
                    <Group gap="xs">None {host.reported_at && giveSid(host)}</Group>
                  )),
              Landscape: landscapes.length > 1 && ((host) => host.landscape),
              VM: (host) => host.vm_size,
              "Cache settings": !retired && ((host) => <AzureSource host={host} />),
              Collection: !retired && collection,
            }}
          />
        )}
      </PagedList>
    </>
  );
}

function collection(host: Host) {
  if (host.error) return <ToneBadge tone="critical">Check failed</ToneBadge>;
  const count = Object.keys(host.problems).length;
  if (count) return <Link to={`/hosts/${host.id}?tab=evidence`}>{plural(count, "error")}</Link>;
  return <Hint>{host.reported_at ? "No errors" : isFromAzureAlone(host) ? "No agent" : "No report yet"}</Hint>;
}
