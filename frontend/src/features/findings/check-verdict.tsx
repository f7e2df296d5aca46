import { Group, Title } from "@mantine/core";
import type { Schemas } from "@/shared/api/types";
import { joined, plural } from "@/shared/lib/format";
import { volumeKeyOf } from "@/shared/lib/selection";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { NotEvaluatedRules } from "./not-evaluated";
import { isNote, Notes } from "./notes";

/** A judgement that is not stored, so its findings have no pages. */
export function CheckVerdict({ check }: { check: Schemas["CheckView"] }) {
  const notes = check.findings.filter(isNote);
  const volumes = [
    ...check.volumes,
    ...(check.disk_groups ?? []),
    ...(check.raw_devices ?? []),
    ...(check.disk_sets ?? []),
  ];
  return (
    <>
      <Group gap="xs" mt="xs">
        <Title order={3}>Result</Title>
        <ToneBadge tone={check.status} />
        <Hint>
          {joined([check.sids.join(", ") || "No SID found", plural(volumes.length, "volume"), check.vm?.size])}
        </Hint>
      </Group>
      <Hint>
        This uses your policy and the data from Azure. Rules that need the host's history run after the import.
      </Hint>
      {check.findings.filter((finding) => !isNote(finding)).map(line)}
      <Notes count={notes.length}>{notes.map(line)}</Notes>
      <NotEvaluatedRules entries={check.not_evaluated} inNewTab />
    </>
  );
}

const line = ({ rule, severity, summary, luns, expected, observed, suspected, ...place }: Schemas["FindingView"]) => (
  <div key={`${rule} ${volumeKeyOf(place)} ${luns} ${summary}`} data-rule={rule} style={{ overflowWrap: "anywhere" }}>
    <ToneBadge tone={severity} /> <strong>{summary}</strong>
    <Hint>
      {joined([volumeKeyOf(place), suspected && "suspected", `expected: ${expected}`, `observed: ${observed}`])}
    </Hint>
  </div>
);
