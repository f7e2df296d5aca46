import { Button, Checkbox, Group, Paper, Stack, VisuallyHidden } from "@mantine/core";
import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { useLandscape } from "@/shared/api/overview";
import { plural } from "@/shared/lib/format";
import { counted } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { WORST_FIRST } from "@/shared/lib/waived";
import { EmptyState } from "@/shared/ui/empty-state";
import { isFiltered, NoMatch } from "@/shared/ui/filters";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Actions, type Done, DoneNotice } from "./actions";
import { type FindingGroup, useFindings, useGroups } from "./api";
import { FilterBar } from "./filter-bar";
import { FindingRows } from "./finding-rows";
import { ALL, type Lot, type Selection, useSelection } from "./selection";
import classes from "./table.module.css";
import { type Filters, type Grouping, useView } from "./view";

type Props = { exports: (filters: Filters) => ReactNode; details: (id: number) => ReactNode };
type Listing = { selection: Selection; bar: (count?: number) => ReactNode };

export function FindingsTable({ exports, details }: Props) {
  const url = useUrlState();
  const { filters, grouping, openId } = useView();
  const selection = useSelection(JSON.stringify([filters, grouping]));
  const [done, setDone] = useState<Done | null>(null);

  function onDone(next: Done) {
    setDone(next);
    // Or the next action would be applied to these findings too.
    selection.clear();
  }

  const bar = (count?: number) => (
    <Group className={classes.bar} gap="xs" role="group" aria-label="Selection" data-screen-only>
      <Checkbox
        size="xs"
        label={count ? `Select all ${count} that match` : "Select all that match"}
        checked={selection.hasLot(ALL)}
        indeterminate={selection.isMixed(ALL)}
        onChange={() => selection.toggleLot({ key: ALL, filters, count })}
      />
      {!selection.isEmpty && (
        <>
          <strong>Selected: {selection.label}</strong>
          <Actions findings={selection.chosen} label={selection.label} onDone={onDone} inBulk />
        </>
      )}
    </Group>
  );

  return (
    <>
      <VisuallyHidden component="h2">Open findings</VisuallyHidden>
      <FilterBar actions={exports(filters)} />
      {done && <DoneNotice done={done} />}
      <div className={classes.split} data-open={!!openId}>
        <Stack gap="xs" className={classes.list}>
          {grouping ? (
            <Groups key={grouping} by={grouping} selection={selection} bar={bar} />
          ) : (
            <Ungrouped selection={selection} bar={bar} />
          )}
        </Stack>
        {openId && (
          <aside key={openId} className={classes.details} aria-label="Details">
            <Button variant="default" size="compact-xs" ml="auto" onClick={() => url.set({ open: null })}>
              Close the details
            </Button>
            {details(openId)}
          </aside>
        )}
      </div>
    </>
  );
}

function Ungrouped({ selection, bar }: Listing) {
  const { filters, order } = useView();
  const list = useFindings(filters, order, "page");
  return (
    <PagedList list={list} empty={<Nothing />}>
      {(findings) => (
        <Paper withBorder>
          {bar(list.query.isPlaceholderData ? undefined : list.query.data?.total)}
          <FindingRows findings={findings} selection={selection} lot={ALL} />
        </Paper>
      )}
    </PagedList>
  );
}

function Groups({ by, selection, bar }: Listing & { by: Grouping }) {
  const { filters } = useView();
  return (
    <PagedList list={useGroups(filters, by)} empty={<Nothing />}>
      {(groups) => (
        <Paper withBorder>
          {bar()}
          {groups.map((group) => {
            const lot = { key: group.key, filters: { ...filters, [by]: group.key } };
            return <OneGroup key={group.key} group={group} lot={lot} selection={selection} />;
          })}
        </Paper>
      )}
    </PagedList>
  );
}

type GroupProps = { group: FindingGroup; lot: Lot; selection: Selection };

function OneGroup({ group, lot, selection }: GroupProps) {
  const url = useUrlState();
  const isExpanded = url.get("expand") === group.key;
  const Chevron = isExpanded ? IconChevronDown : IconChevronRight;
  const size = group.volumes ? plural(group.volumes, "volume") : plural(group.findings, "finding");
  return (
    <div className={classes.group} data-group={group.key}>
      <Group gap="xs" px={10} py={5} style={{ rowGap: 2 }}>
        <Checkbox
          size="xs"
          aria-label={`Select the group ${group.name}`}
          checked={selection.hasLot(lot.key)}
          indeterminate={selection.isMixed(lot.key)}
          disabled={selection.hasLot(ALL)}
          onChange={() => selection.toggleLot(lot)}
        />
        <button
          type="button"
          className={classes.heading}
          aria-expanded={isExpanded}
          onClick={() => url.set({ expand: isExpanded ? null : group.key, rows: null }, { replace: true })}
        >
          <Chevron size={15} aria-hidden />
          <span>
            <strong>{group.name}:</strong> {size} on {plural(group.hosts, "host")}
          </span>
        </button>
        {WORST_FIRST.filter((level) => group[level] > 0).map((level) => (
          <ToneBadge key={level} tone={level}>
            {counted(group[level], level)}
          </ToneBadge>
        ))}
      </Group>
      {isExpanded && <GroupRows lot={lot} selection={selection} />}
    </div>
  );
}

function GroupRows({ lot, selection }: Omit<GroupProps, "group">) {
  const list = useFindings(lot.filters, useView().order, "rows");
  return (
    <Stack gap={4} px={{ sm: "md" }} pb="xs">
      <PagedList list={list} empty={<Hint>No finding is left in this group.</Hint>}>
        {(findings) => <FindingRows findings={findings} selection={selection} lot={lot.key} />}
      </PagedList>
    </Stack>
  );
}

function Nothing() {
  const { params } = useView();
  const hosts = useLandscape().data?.hosts;
  if (isFiltered(params)) return <NoMatch what="open finding" filters={params} />;
  return hosts === 0 ? (
    <EmptyState title="Nothing has been checked yet">
      Findings appear when Azure is connected or a host reports. <Link to="/start">See the first steps</Link>
    </EmptyState>
  ) : (
    <EmptyState title="No finding is open">
      This applies only to what could be checked.{" "}
      <Link to="/findings?tab=not-evaluated">See what was not evaluated</Link>
    </EmptyState>
  );
}
