import { Link } from "react-router";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { Money } from "@/shared/ui/money";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { useSavings } from "./api";
import { NoPrices, Total } from "./total";

export function Savings() {
  const { list, whole } = useSavings();
  const prices = whole?.prices;
  const needs = [
    useHasRoleEverywhere("viewer")
      ? "Unattached disks are found where Diskscape reads Azure. They may belong to other applications than SAP."
      : "Unattached disks are shown only to users who have all landscapes.",
    "Unused disks are found by the agent, and unused speed after 30 days of load.",
  ];
  return (
    <PagedList list={list} empty={<EmptyState title="No savings have been found">{needs.join(" ")}</EmptyState>}>
      {(rows) => (
        <>
          {prices && whole.saving ? (
            <Total title="Possible monthly saving" sum={whole.saving} prices={prices} notes={needs} />
          ) : (
            <NoPrices />
          )}
          <DataTable
            label="Savings"
            rows={rows}
            columns={{
              Kind: (row) => row.kind,
              What: (row) =>
                row.finding_id ? <Link to={`/findings/${row.finding_id}`}>{row.summary}</Link> : row.summary,
              Where: (row) => (row.host_id ? <Link to={`/hosts/${row.host_id}`}>{row.place}</Link> : row.place),
              Storage: (row) => row.storage,
              "Monthly saving":
                !!prices &&
                ((row) => (
                  <>
                    <Money amount={row.monthly} currency={prices.currency} />
                    <Hint>{row.unknown}</Hint>
                  </>
                )),
            }}
          />
        </>
      )}
    </PagedList>
  );
}
