import { Group } from "@mantine/core";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { isFiltered, NoMatch } from "@/shared/ui/filters";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { STATES, StateBadge } from "./state";

export function useReadinessFilters() {
  const url = useUrlState();
  return { q: url.get("q"), premium_v2: url.oneOf("premium_v2", STATES), nvme: url.oneOf("nvme", STATES) };
}

export function ReadinessTable() {
  const filters = useReadinessFilters();
  const list = usePaged(["readiness", filters], (range) =>
    unwrap(api.GET("/api/v1/readiness", { params: { query: { ...filters, ...range } } })),
  );
  const hasLandscapes = new Set(list.query.data?.items.map((row) => row.landscape)).size > 1;
  const empty = isFiltered(filters) ? (
    <NoMatch what="host" filters={filters} />
  ) : (
    <EmptyState title="No host has been checked yet">
      <Link to="/start">Connect Azure or add a host</Link>
    </EmptyState>
  );
  return (
    <PagedList list={list} empty={empty}>
      {(rows) => (
        <DataTable
          label="Readiness"
          rows={rows.map((row) => ({ ...row, id: row.host_id }))}
          minWidth={900}
          columns={{
            System: (row) => (
              <Group gap={6}>
                {row.systems.map(({ id, sid }) => (
                  <Link key={id} to={`/readiness/systems/${id}`}>
                    {sid}
                  </Link>
                ))}
              </Group>
            ),
            Landscape: hasLandscapes && ((row) => row.landscape),
            Host: (row) => <Link to={`/readiness/hosts/${row.host_id}`}>{row.host}</Link>,
            Size: (row) => row.vm_size,
            "To Premium SSD v2": (row) => <Cell cell={row.premium_v2} />,
            "To an NVMe size": (row) => <Cell cell={row.nvme} />,
          }}
        />
      )}
    </PagedList>
  );
}

function Cell({ cell: { state, reasons, ready, parts } }: { cell: Schemas["ReadinessCellOut"] }) {
  return (
    <div style={{ maxWidth: 440 }}>
      <StateBadge state={state} />
      {reasons.length > 0 && (
        <Hint>
          {reasons[0]}
          {reasons.length > 1 && ` And ${reasons.length - 1} more.`}
          {ready > 0 && ` Ready or done: ${ready} of ${parts} volumes.`}
        </Hint>
      )}
    </div>
  );
}
