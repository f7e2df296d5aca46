import { Link } from "react-router";
import { plural } from "@/shared/lib/format";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { Loaded } from "@/shared/ui/loaded";

import { Hint, Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { useCost } from "./api";
import { amountOf, NoPrices, Total, unpriced } from "./total";

const SHARING = "Storage that systems share is shown for each of them, and counts once in the total.";

export function CostBySystem() {
  const { list, whole } = useCost();
  if (!whole?.prices || !whole.cost) return <Loaded query={list.query}>{() => <NoPrices />}</Loaded>;
  if (whole.hosts === 0) return <EmptyState title="There are no hosts yet">Add one to see its cost.</EmptyState>;
  const { currency } = whole.prices;
  const title = `Monthly cost of the storage of ${plural(whole.hosts, "host")}`;
  return (
    <>
      <Total title={title} sum={whole.cost} prices={whole.prices} notes={whole.notes} />
      <Section title="By system" about={SHARING}>
        <PagedList list={list} empty={<EmptyState title="No host belongs to a system yet" />}>
          {(rows) => (
            <DataTable
              label="Cost by system"
              rows={rows}
              columns={{
                System: (row) => <Link to={`/systems/${row.id}?tab=cost`}>{row.sid}</Link>,
                Landscape: rows.some((row) => row.landscape !== "default") && ((row) => row.landscape),
                Hosts: (row) => row.hosts,
                "Monthly cost": (row) => amountOf(row.cost, currency),
                Remarks: ({ cost, database_sid }) => (
                  <Hint>
                    {database_sid && `It includes its database, ${database_sid}. `}
                    {cost.monthly === null && unpriced(cost)}
                  </Hint>
                ),
              }}
            />
          )}
        </PagedList>
      </Section>
    </>
  );
}
