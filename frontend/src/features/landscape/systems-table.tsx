import { Box, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import type { Database, Environment, Status, System } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { joined } from "@/shared/lib/format";
import { DATABASES, ENVIRONMENTS, STATUSES, selfLabelled } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { ChoiceFilter, isFiltered, NoMatch, SearchFilter } from "@/shared/ui/filters";

import { PagedList } from "@/shared/ui/paged-list";
import { StatusBadge, ToneBadge } from "@/shared/ui/status-badge";
import { SystemBadges } from "@/shared/ui/system-badges";
import { EvidenceAge } from "@/shared/ui/time";
import { FindingCounts } from "./finding-counts";

const HOSTS_NAMED = 2;
const NO_GUEST = "no-guest";

type Filters = { q?: string; status?: Status; environment?: Environment; database?: Database; landscape?: string };
type Props = { landscapes: string[]; actions: (filters: Filters) => ReactNode };

export function SystemsTable({ landscapes, actions }: Props) {
  const url = useUrlState();
  const filters = {
    q: url.get("q"),
    status: url.oneOf("status", STATUSES),
    environment: url.oneOf("environment", ENVIRONMENTS),
    database: url.oneOf("database", DATABASES),
    landscape: url.oneOf("landscape", selfLabelled(landscapes)),
  };
  const list = usePaged(["systems", filters], (range) =>
    unwrap(api.GET("/api/v1/systems", { params: { query: { ...filters, ...range } } })),
  );
  const empty = isFiltered(filters) ? (
    <NoMatch what="system" filters={filters} />
  ) : (
    <EmptyState title="No SID has been found yet">
      See whether the <Link to="/hosts">hosts</Link> have reported. An operator can assign a SID there.
    </EmptyState>
  );

  return (
    <>
      <Group gap="xs">
        <SearchFilter label="Search SID, host or description" />
        <ChoiceFilter param="status" label="Status" choices={STATUSES} />
        <ChoiceFilter param="environment" label="Environment" choices={ENVIRONMENTS} />
        <ChoiceFilter param="database" label="Database" choices={DATABASES} />
        {landscapes.length > 1 && (
          <ChoiceFilter param="landscape" label="Landscape" choices={selfLabelled(landscapes)} />
        )}
        {!!list.query.data?.total && actions(filters)}
      </Group>
      <PagedList list={list} empty={empty}>
        {(systems) => (
          <DataTable
            label="Systems"
            rows={systems}
            minWidth={1180}
            columns={{
              SID: (system) => (
                <strong>
                  <Link to={`/systems/${system.id}`}>{system.sid}</Link>
                </strong>
              ),
              Status: (system) => (
                <Group gap={4} maw={260}>
                  <StatusBadge status={system.status} stale={system.stale} />
                  <SystemBadges system={system} />
                  {system.conflicts.length > 0 && <ToneBadge tone="warning">Possible system copy</ToneBadge>}
                </Group>
              ),
              Evidence: (system) => <EvidenceAge at={system.oldest_report_at} stale={system.stale} />,
              Findings: (system) => <FindingCounts counts={system.findings} waived={system.waived} />,
              Environment: (system) => ENVIRONMENTS[system.environment],
              Landscape: landscapes.length > 1 && ((system) => system.landscape),
              Database: database,
              Hosts: hosts,
              Notes: (system) => (
                <Box miw={130} maw={460} style={{ overflowWrap: "anywhere" }}>
                  {system.description}
                  {system.unknown_reason && (
                    <Text fz={13} c="dimmed" lineClamp={2} title={system.unknown_reason}>
                      {system.unknown_code === NO_GUEST
                        ? fromAzureAlone(system)
                        : `Not checked: ${system.unknown_reason}`}
                    </Text>
                  )}
                </Box>
              ),
            }}
          />
        )}
      </PagedList>
    </>
  );
}

const fromAzureAlone = ({ host_names: names }: System) =>
  names.length > 1 ? "A host is known from Azure alone" : "Known from Azure alone";

function database(system: System) {
  const names = system.databases.map((each) => DATABASES[each]).join(", ");
  const text = joined([names, system.database_system && `in ${system.database_system.sid}`], " ");
  return (
    text || (
      <Text fz={13} c="dimmed">
        {system.application_only ? "Application only" : "None found"}
      </Text>
    )
  );
}

function hosts({ host_names: names }: System) {
  const more = names.length - HOSTS_NAMED;
  return (
    <Box miw={150} title={names.join("\n")}>
      {names.slice(0, HOSTS_NAMED).join(", ")}
      {more > 0 && ` and ${more} more`}
    </Box>
  );
}
