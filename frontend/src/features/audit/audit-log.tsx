import { Box, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { api, unwrap } from "@/shared/api/client";
import { usePaged } from "@/shared/api/use-paged";
import { endOfDay, startOfDay } from "@/shared/lib/days";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { ChoiceFilter, isFiltered, NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Time } from "@/shared/ui/time";
import { BeforeAndAfter } from "./before-and-after";
import { DayFilter, useDayParam } from "./day-filter";

/** By how their actions start. */
const ACTIONS = {
  signoff: "Submissions and sign-offs",
  waiver: "Waivers",
  "checklist.": "Ticked items",
  "checklist-item": "Manual items",
  golive: "Go-live dates and metadata",
  policy: "Policy",
  correction: "Corrections",
  session: "Sign-ins",
  user: "Users",
  token: "API tokens",
  "enrolment-token": "Enrolment tokens",
  system: "Systems",
  host: "Hosts",
  volume: "Missing volumes",
  finding: "Owners and comments",
  benchmark: "Benchmarks",
  azure: "Azure",
  alerts: "Mail",
  recipient: "Recipients",
  window: "Maintenance windows",
};

type Filters = { q?: string; action?: string; since?: string; until?: string };

export function AuditLog({ actions }: { actions: (filters: Filters) => ReactNode }) {
  const url = useUrlState();
  const [since, until] = [useDayParam("since"), useDayParam("until")];
  const filters = {
    q: url.get("q"),
    action: url.oneOf("action", ACTIONS),
    since: since && startOfDay(since),
    until: until && endOfDay(until),
  };
  const list = usePaged(["audit", filters], (range) =>
    unwrap(api.GET("/api/v1/audit", { params: { query: { ...filters, ...range } } })),
  );
  const empty = isFiltered(filters) ? <NoMatch what="entry" filters={filters} /> : <EmptyState title="No entry yet" />;
  return (
    <Section title="Audit log" about="Every sign-in and every change, newest first. No entry can be edited or deleted.">
      <Group gap="xs">
        <SearchFilter label="Search person, target or any text" />
        <ChoiceFilter param="action" label="Action" choices={ACTIONS} />
        <DayFilter param="since" label="From" />
        <DayFilter param="until" label="To" />
        {!!list.query.data?.total && actions(filters)}
      </Group>
      <PagedList list={list} empty={empty}>
        {(entries) => (
          <DataTable
            label="Audit log"
            rows={entries}
            minWidth={1000}
            columns={{
              When: ({ at }) => (
                <span style={{ whiteSpace: "nowrap" }}>
                  <Time at={at} />
                </span>
              ),
              Who: ({ actor }) => wrapped(actor),
              Action: ({ action }) => <code style={{ whiteSpace: "nowrap" }}>{action}</code>,
              Target: ({ target }) => wrapped(target),
              "Before and after": (entry) => <BeforeAndAfter entry={entry} />,
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}

const wrapped = (text: string) => (
  <Box miw={150} maw={220} style={{ overflowWrap: "anywhere" }}>
    {text}
  </Box>
);
