import { Box, Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import { plural } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { ToneBadge } from "@/shared/ui/status-badge";
import { type BoardEntry, type Item, type Stage, useBoard } from "./api";
import { ItemBadge } from "./items";
import { PlanGoLiveButton } from "./plan-button";
import { PlannedDay } from "./planned-day";
import { aboutSystem, lookOf } from "./wording";

const LINES_NAMED = 3;
const WAITS_FOR: Record<Stage, string> = {
  blocked: "The system has no host",
  ready: "An operator must submit it",
  submitted: "An approver must sign it",
  rejected: "It must be submitted again",
  revoked: "It must be signed again",
  changed: "It must be submitted again",
  "newly-found": "It must be submitted again",
  signed: "Nothing",
};

export function Board() {
  const url = useUrlState();
  const done = url.get("show") === "finished";
  const empty = done ? (
    <EmptyState title="No go-live is finished">
      A go-live is finished when it is signed, unchanged and past its date.
    </EmptyState>
  ) : (
    <EmptyState title="No go-live is planned">
      An operator plans one by setting a date for a system. Diskscape fills in the checklist, one person submits it, and
      another signs it.
      <br />
      To see a checklist now, open a system in the <Link to="/">landscape</Link> and choose “Go-live”.
    </EmptyState>
  );
  return (
    <>
      <Group justify="space-between" gap="xs">
        <SegmentedControl
          aria-label="Which go-lives"
          data={["Upcoming", "Finished"]}
          value={done ? "Finished" : "Upcoming"}
          onChange={(value) => url.set({ show: value === "Finished" ? "finished" : null, page: null })}
        />
        <PlanGoLiveButton />
      </Group>
      <PagedList list={useBoard(done)} empty={empty}>
        {(entries) => (
          <DataTable
            label="Go-lives"
            rows={entries.map((entry) => ({ ...entry, id: entry.system.id }))}
            minWidth={1100}
            columns={{
              System: ({ system }) => (
                <Box w={{ sm: 240 }}>
                  <strong>
                    <Link to={`/systems/${system.id}/golive`}>{system.sid}</Link>
                  </strong>
                  <Hint>{aboutSystem(system)}</Hint>
                </Box>
              ),
              Stage: ({ stage, blockers, changed_since_submission }) => {
                const { tone, label } = lookOf(stage, blockers.length, changed_since_submission);
                return <ToneBadge tone={tone}>{label}</ToneBadge>;
              },
              Date: ({ planned_on, stage }) => (
                <Stack gap={0} align="start">
                  <PlannedDay day={planned_on} stage={stage} />
                </Stack>
              ),
              "Blocked by": (entry) => <Blockers entry={entry} />,
              Waivers: ({ waivers }) =>
                waivers ? <ToneBadge tone="waived">{plural(waivers, "waiver")}</ToneBadge> : <Hint>None</Hint>,
            }}
          />
        )}
      </PagedList>
    </>
  );
}

function Blockers({ entry }: { entry: BoardEntry }) {
  const { stage, blockers, changed_since_submission: overtaken, newly_found: found } = entry;
  const changes = overtaken.length ? overtaken : entry.changed_since_signoff;
  if (blockers.length + changes.length + found.length === 0) return <Hint>{WAITS_FOR[stage]}</Hint>;
  return (
    <Stack gap={3} maw={700} fz={13} style={{ overflowWrap: "anywhere" }}>
      <FirstLines lines={changes} label="Changed" noun="change" />
      <FirstLines lines={found} label="Newly found" noun="problem" />
      {blockers.map((item) => (
        <div key={item.id}>
          <ItemBadge state={item.state} /> {item.title}{" "}
          <Text span inherit c="dimmed">
            · {cause(item)}
          </Text>
        </div>
      ))}
    </Stack>
  );
}

function FirstLines({ lines, label, noun }: { lines: string[]; label: string; noun: string }) {
  return (
    <>
      {[...new Set(lines.slice(0, LINES_NAMED))].map((line) => (
        <div key={line}>
          <ToneBadge tone="warning">{label}</ToneBadge> {line}
        </div>
      ))}
      {lines.length > LINES_NAMED && <Hint>and {plural(lines.length - LINES_NAMED, `more ${noun}`)}</Hint>}
    </>
  );
}

function cause({ findings, gaps, gap_waiver_id }: Item) {
  const [first, ...more] = [
    ...findings.filter((each) => each.severity !== "info" && !each.waiver_id).map((each) => each.summary),
    ...(gap_waiver_id ? [] : gaps.map((gap) => gap.what)),
  ];
  return more.length ? `${first} (and ${more.length} more)` : first;
}
