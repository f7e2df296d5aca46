import { Checkbox, Group, Paper } from "@mantine/core";
import { Link } from "react-router";
import { formatClock, formatDay, joined } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { EmptyState } from "@/shared/ui/empty-state";
import { isFiltered, NoMatch, SearchFilter } from "@/shared/ui/filters";
import { SystemLinks } from "@/shared/ui/links";
import { PagedList } from "@/shared/ui/paged-list";
import { type Entry, type Scope, useTimeline } from "./api";
import classes from "./history.module.css";
import { ChangeLines, EventLine } from "./lines";
import { TimeField } from "./time-field";
import { justBefore, validTime } from "./times";
import { noticed } from "./wording";
import { WriterLines } from "./writers";

const KINDS = { changes: "Changes only", findings: "Findings only" };

export function Timeline({ scope }: { scope: Scope }) {
  const url = useUrlState();
  const filters = { q: url.get("q"), only: url.oneOf("only", KINDS), until: validTime(url.get("until")) };
  const info = !!url.get("info");
  const list = useTimeline(scope, { ...filters, info });
  const filter = (changes: Record<string, string | null>) => url.set({ ...changes, page: null }, { replace: true });
  const empty = isFiltered(filters) ? (
    <NoMatch what="entry" filters={filters} />
  ) : (
    <EmptyState title="No history yet">It begins with the first report that can be read.</EmptyState>
  );

  return (
    <>
      <Group gap="xs">
        {!scope.host_id && !scope.system_id && <SearchFilter label="Search host or SID" />}
        <Choice
          aria-label="Kind"
          none="Changes and findings"
          choices={KINDS}
          value={filters.only}
          onChange={(only) => filter({ only })}
        />
        <TimeField
          aria-label="Up to"
          leftSection={<span className={classes.aside}>Up to</span>}
          leftSectionWidth={50}
          value={filters.until}
          onChange={(until) => filter({ until })}
        />
        <Checkbox label="Include info findings" checked={info} onChange={() => filter({ info: info ? null : "1" })} />
      </Group>
      <PagedList list={list} empty={empty}>
        {(entries) => (
          <Paper withBorder className={classes.list} role="region" aria-label="Timeline">
            {runsOf(entries, (entry) => formatDay(entry.at)).map(({ key, items }) => (
              <div key={key}>
                <h2 className={classes.day}>{key}</h2>
                <ol className={classes.rows}>
                  {runsOf(items, (entry) => `${entry.host_id} ${entry.at}`).map(({ items: together }) => (
                    <TimelineRow key={together[0].key} entries={together} placed={!scope.host_id} />
                  ))}
                </ol>
              </div>
            ))}
          </Paper>
        )}
      </PagedList>
    </>
  );
}

function runsOf(entries: Entry[], keyOf: (entry: Entry) => string) {
  const runs: { key: string; items: [Entry, ...Entry[]] }[] = [];
  for (const entry of entries) {
    const [key, last] = [keyOf(entry), runs.at(-1)];
    if (last?.key === key) last.items.push(entry);
    else runs.push({ key, items: [entry] });
  }
  return runs;
}

/** What one piece of evidence showed on one host: the change, and the findings that it moved. */
function TimelineRow({ entries, placed }: { entries: [Entry, ...Entry[]]; placed: boolean }) {
  const [{ at, host, host_id, kind, cause }] = entries;
  const systems = new Map(entries.flatMap((entry) => entry.systems).map((system) => [system.id, system]));
  const inAzure = new Map(entries.flatMap((entry) => entry.azure_changes ?? []).map((it) => [it.id, it]));
  const asItWas = (at: string, other?: string) =>
    `/hosts/${host_id}?${new URLSearchParams({ tab: "past", at, ...(other && { other }) })}`;
  return (
    <li className={classes.row} data-placed={placed}>
      <time dateTime={at} className={classes.aside}>
        {formatClock(at)}
      </time>
      {placed && (
        <span>
          <Link to={`/hosts/${host_id}?tab=timeline`}>{host}</Link>{" "}
          <span className={classes.aside}>
            <SystemLinks systems={[...systems.values()]} search="tab=timeline" />
          </span>
        </span>
      )}
      <ul className={classes.lines}>
        {entries.map((entry) => (
          <Lines key={entry.key} entry={entry} />
        ))}
        {[...inAzure.values()].map((change) => (
          <WriterLines key={change.id} change={change} />
        ))}
      </ul>
      <span className={classes.aside}>
        {kind !== "first" && noticed(cause) && `${noticed(cause)} · `}
        <Link to={asItWas(at, kind === "changed" ? justBefore(at) : undefined)}>As it was</Link>
      </span>
    </li>
  );
}

function Lines({ entry }: { entry: Entry }) {
  if (entry.event) return <EventLine event={entry.event} />;
  if (entry.kind === "changed") return <ChangeLines changes={entry.changes ?? []} />;
  if (entry.kind === "first") return <li>First report</li>;
  const who = entry.made_by ? `by ${entry.made_by}` : "by a new report";
  return <li>{joined([`${entry.kind === "retired" ? "Retired" : "Restored"} ${who}`, entry.reason], ": ")}</li>;
}
