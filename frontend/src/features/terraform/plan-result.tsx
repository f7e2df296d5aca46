import { Group, Paper, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";
import { Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { type Tone, ToneBadge } from "@/shared/ui/status-badge";

type Finding = Schemas["ChangedFinding"];
type Remark = Schemas["PlanRemark"];

const TONES: Record<Schemas["PlanCheck"]["result"], Tone> = {
  critical: "critical",
  warning: "warning",
  unknown: "unknown",
  passed: "ok",
  unrelated: "info",
};

export function PlanResult({ answer }: { answer: Schemas["PlanCheckOut"] }) {
  const { change } = answer;
  return (
    <Stack style={{ overflowWrap: "anywhere" }}>
      <Notice tone={TONES[change.result]} title={change.headline} role="status" />
      <Group justify="space-between" gap="xs">
        <Hint>{change.hosts.length > 0 && `Checked: ${change.hosts.join(", ")}.`}</Hint>
        <CopyButton text={answer.markdown} label="Copy as Markdown" />
      </Group>
      <List title="Findings that the plan opens or makes worse" of={change.opens} show={opened} />
      <List title="Storage with data that the plan destroys or detaches" of={change.losses} show={remark} />
      <List title="Changes that stop a VM or detach a disk" of={change.interruptions} show={remark} />
      <List title="What is not known" of={change.unknown} show={remark} />
      <List title="Findings that the plan fixes" of={change.cures} show={fixed} />
      {change.cost && (
        <Section title="Cost, without the price of VMs" about={change.cost.origin}>
          <Paper withBorder p="sm">
            {change.cost.text}
          </Paper>
        </Section>
      )}
      <List title="Notes" of={change.notes} show={remark} />
      <List title="Not checked, because they belong to no known host" of={change.not_checked} show={(it) => it} />
    </Stack>
  );
}

function List<Item>({ title, of, show }: { title: string; of: Item[]; show: (item: Item) => ReactNode }) {
  if (of.length === 0) return null;
  return (
    <Section title={title}>
      <Paper withBorder p="sm">
        <Stack component="ul" gap="sm" m={0} p={0} style={{ listStyle: "none" }}>
          {of.map((item, index) => (
            <li key={index}>{show(item)}</li>
          ))}
        </Stack>
      </Paper>
    </Section>
  );
}

const place = (sids: string[] = [], host?: string | null, volumes: (string | null | undefined)[] = []) => (
  <strong>{joined([sids.join(", "), host, volumes.filter(Boolean).join(", ")])}</strong>
);

const opened = (finding: Finding) => (
  <Stack gap={2}>
    <div>
      <ToneBadge tone={finding.severity} /> {place(finding.sids, finding.host, [finding.volume])}
    </div>
    <div>
      {finding.summary}.{finding.suspected && " This is suspected, because the role of the disk is a guess."}
      {finding.was && ` It is open today as ${finding.was}, and the plan makes it worse.`}
    </div>
    <Hint>
      Expected: {finding.expected}. After the plan: {finding.observed}.
    </Hint>
    {/* Its first line is for those who would use az. */}
    {finding.fix_terraform && finding.severity !== "info" && (
      <CodeBlock>{finding.fix_terraform.replace(/.*\n/, "")}</CodeBlock>
    )}
  </Stack>
);

const fixed = (finding: Finding) => (
  <>
    <ToneBadge tone="ok">Would be fixed</ToneBadge> {place(finding.sids, finding.host, [finding.volume])}
    <div>{finding.summary}.</div>
  </>
);

const remark = ({ sids, host, volumes, text, next_step }: Remark) => (
  <>
    {place(sids, host, volumes)}
    <div>{text}</div>
    {next_step && <Hint>{next_step}</Hint>}
  </>
);
