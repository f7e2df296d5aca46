import { Group } from "@mantine/core";
import { Link } from "react-router";
import { usePaged } from "@/shared/api/use-paged";
import { getWaivers } from "@/shared/api/waivers";
import { useUrlState } from "@/shared/lib/use-url-state";
import { EmptyState } from "@/shared/ui/empty-state";
import { ChoiceFilter, NoMatch } from "@/shared/ui/filters";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { WAIVER_STATES, WaiverTable } from "./waiver-table";

export function WaiverList() {
  const filters = { state: useUrlState().oneOf("state", WAIVER_STATES) };
  const list = usePaged(["waivers", "paged", filters], (range) => getWaivers({ ...filters, ...range }));
  const empty = filters.state ? (
    <NoMatch what="waiver" filters={filters} />
  ) : (
    <EmptyState title="Nobody has asked for a waiver">
      An operator asks from a warning or critical <Link to="/findings">finding</Link>, or from an item of a go-live
      checklist that lacks evidence.
    </EmptyState>
  );
  return (
    <>
      <Group gap="xs">
        <ChoiceFilter param="state" label="State" choices={WAIVER_STATES} />
        <Hint>
          A waiver accepts one finding or gap in the evidence for a limited time. It ends if the problem gets worse.
        </Hint>
      </Group>
      <PagedList list={list} empty={empty}>
        {(waivers) => <WaiverTable waivers={waivers} />}
      </PagedList>
    </>
  );
}
