import { Anchor, Group } from "@mantine/core";
import { useState } from "react";
import type { Schemas, Severity } from "@/shared/api/types";
import { joined, plural } from "@/shared/lib/format";
import { keysOf, SEVERITIES } from "@/shared/lib/labels";
import { DataTable } from "@/shared/ui/data-table";
import { Hint, Section } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";

type Change = Schemas["FindingChange"];

const FIRST_SHOWN = 10;
const MORE_SHOWN = 200;

const rank = ({ before, after }: Change) =>
  keysOf(SEVERITIES).findIndex((severity) => severity === before || severity === after);

const opens = (change: Change) => !change.before;
const closes = (change: Change) => !change.after;
const shifts = (change: Change) => !!change.before && !!change.after;

export function changeCounts(changes: Change[]) {
  if (changes.length === 0) return "No finding would open, close or change severity.";
  const [opening, closing, shifting] = [opens, closes, shifts].map((test) => changes.filter(test).length);
  return `Findings: ${opening} would open, ${closing} would close, and ${shifting} would change severity.`;
}

export function FindingChanges({ changes }: { changes: Change[] }) {
  const worstFirst = changes.toSorted((a, b) => rank(a) - rank(b));
  return (
    <>
      <ChangeList what="would open" changes={worstFirst.filter(opens)} />
      <ChangeList
        what="would close"
        about="Only the policy changes: the disks stay as they are."
        changes={worstFirst.filter(closes)}
      />
      <ChangeList what="would change severity" changes={worstFirst.filter(shifts)} />
    </>
  );
}

function ChangeList({ what, about, changes }: { what: string; about?: string; changes: Change[] }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  if (changes.length === 0) return null;
  const count = (severity: Severity) => changes.filter(({ before, after }) => (after ?? before) === severity).length;
  const counts = keysOf(SEVERITIES).map((severity) => count(severity) > 0 && `${count(severity)} ${severity}`);
  return (
    <Section title={`${plural(changes.length, "finding")} ${what}`} about={joined([joined(counts, ", "), about], ". ")}>
      <DataTable
        label={`Findings that ${what}`}
        minWidth={600}
        rows={changes.slice(0, shown).map((change, id) => ({ id, ...change }))}
        columns={{
          Severity: ({ before, after }) => (
            <Group gap={4} wrap="nowrap">
              {before && <ToneBadge tone={before} />}
              {before && after && "to"}
              {after && <ToneBadge tone={after} />}
            </Group>
          ),
          Finding: ({ summary, rule }) => (
            <>
              {summary}
              <Hint>
                <code>{rule}</code>
              </Hint>
            </>
          ),
          Where: ({ sids, host, mount }) => (
            <>
              {joined([sids.join(", "), host])}
              <Hint>{mount}</Hint>
            </>
          ),
        }}
      />
      <ShowMore left={changes.length - shown} onClick={() => setShown(shown + MORE_SHOWN)} />
    </Section>
  );
}

/** Those that turn OK come first, since nobody will look at them again. */
export function StatusChanges({ changes }: { changes: Schemas["StatusChange"][] }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  if (changes.length === 0) return null;
  const okFirst = changes.toSorted((a, b) => Number(b.after === "ok") - Number(a.after === "ok"));
  return (
    <Section title={`${plural(changes.length, "host")} would change status`}>
      <DataTable
        label="Hosts that would change status"
        minWidth={300}
        rows={okFirst.slice(0, shown).map((change) => ({ id: change.host_id, ...change }))}
        columns={{
          Host: ({ host }) => host,
          Now: ({ before }) => <ToneBadge tone={before} />,
          Draft: ({ after }) => <ToneBadge tone={after} />,
        }}
      />
      <ShowMore left={changes.length - shown} onClick={() => setShown(shown + MORE_SHOWN)} />
    </Section>
  );
}

function ShowMore({ left, onClick }: { left: number; onClick: () => void }) {
  if (left <= 0) return null;
  return (
    <Anchor component="button" type="button" mr="auto" onClick={onClick}>
      Show more ({left} left)
    </Anchor>
  );
}
