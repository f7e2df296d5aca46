import { Button, Group, Paper, Stack, Title } from "@mantine/core";
import { Fragment, useEffect, useRef } from "react";
import { Link } from "react-router";
import { LatestRun } from "@/features/benchmarks/latest-run";
import { CorrectMountButton } from "@/features/corrections/correction-buttons";
import { DeclareButton } from "@/features/corrections/declarations";
import { FindingDetails } from "@/features/findings/finding-details";
import { LinkedFinding } from "@/features/findings/linked-finding";
import { isNote, Notes } from "@/features/findings/notes";
import { LatestWriters } from "@/features/history/writers";
import { CeilingDetails } from "@/features/topology/ceiling-details";
import { DeviceFiles } from "@/features/topology/device-files";
import { SelectionFacts, selectionTitle, volumeOf } from "@/features/topology/selection-facts";
import type { Select, Selected } from "@/features/topology/use-selection";
import { isOn, isRawDevice } from "@/features/topology/volumes";
import type { Finding, HostDetail } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { formatSelection, parseSelection, selectionOf, volumeKeyOf } from "@/shared/lib/selection";
import { useUrlState } from "@/shared/lib/use-url-state";
import { worstFirst } from "@/shared/lib/waived";
import { Hint } from "@/shared/ui/page";
import classes from "./workbench.module.css";

type Props = { hosts: HostDetail[]; selected: Selected | null; select: Select };

/** The selection's facts, then the findings. Those of the selection are open. */
export function Inspector({ hosts, selected, select }: Props) {
  const root = useRef<HTMLElement>(null);
  const node = selected?.kind === "finding" ? null : selected;
  const volume = node?.kind === "mount" && volumeOf(node);
  const isLit = (finding: Finding) => selected?.chain.findings.has(finding.id);
  // A selected node brings its findings to the top. A finding that was clicked stays where it is.
  const isRaised = (finding: Finding) => (node && isLit(finding) ? (volume && isOn(finding, volume) ? 2 : 1) : 0);
  const findings = hosts
    .flatMap((host) => host.findings)
    .toSorted((a, b) => isRaised(b) - isRaised(a) || worstFirst(a, b));
  const faults = findings.filter((finding) => !isNote(finding)).length;
  const unfolded = findings.filter((finding) => !isNote(finding) || isRaised(finding));
  const folded = findings.filter((finding) => !unfolded.includes(finding));
  const selection = selected && formatSelection(selected);
  const linked = parseSelection(useUrlState().get("select"));

  useEffect(() => {
    const first = selection && root.current?.querySelector<HTMLElement>("section, article[data-lit=true]");
    if (first) root.current?.scrollTo({ top: first.matches("section") ? 0 : first.offsetTop - 44 });
  }, [selection]);

  const entry = (finding: Finding) => {
    // A note shows its fix only when it is itself selected.
    const open = !!isLit(finding) && !(node && isNote(finding));
    return (
      <FindingDetails
        key={finding.id}
        finding={finding}
        place={joined([finding.host, volumeKeyOf(finding)])}
        actions={
          <>
            <LatestWriters findingId={finding.id} />
            <Link to={`/findings/${finding.id}`}>History and comments</Link>
          </>
        }
        fold={{ open, lit: isLit(finding), toggle: () => select(open ? null : selectionOf(finding)) }}
      />
    );
  };

  return (
    <aside ref={root} className={classes.inspector} aria-label="Selection and findings">
      <Group justify="space-between" wrap="nowrap" mih={24}>
        <Title order={2}>
          {node ? <BrokenAtSlashes text={selectionTitle(node)} /> : faults ? `Findings (${faults})` : "Findings"}
        </Title>
        {selected && (
          <Button
            variant="default"
            size="compact-xs"
            flex="none"
            aria-label="Clear selection"
            onClick={() => select(null)}
          >
            Clear
          </Button>
        )}
      </Group>
      {!selected && linked?.kind === "finding" && <LinkedFinding id={Number(linked.key)} />}
      {node && <NodeDetails node={node} />}
      {faults === 0 && (
        <Hint>
          {findings.length ? "No critical or warning finding is open." : "No finding is open."}
          {hosts.some((host) => host.not_evaluated.length > 0 || !host.topology || host.rules_off.length > 0) &&
            " This applies only to what was checked."}
        </Hint>
      )}
      {node?.chain.findings.size === 0 && findings.length > 0 && (
        <Hint>None of the findings below concerns your selection.</Hint>
      )}
      {unfolded.map(entry)}
      <Notes count={folded.length} open={folded.some(isLit)}>
        {folded.map(entry)}
      </Notes>
      {!selected && (
        <div data-screen-only>
          <Hint>Select a disk, share, volume, mount or finding to highlight what belongs to it.</Hint>
        </div>
      )}
    </aside>
  );
}

/** A browser sees a path as one word, and would break it at any letter. */
function BrokenAtSlashes({ text }: { text: string }) {
  return [...text.matchAll(/\/?[^/]+|\//g)].map((part) => (
    <Fragment key={part.index}>
      {part[0]}
      <wbr />
    </Fragment>
  ));
}

function NodeDetails({ node }: { node: Selected }) {
  const volume = (node.kind === "mount" || node.kind === "volume") && volumeOf(node);
  const { host, kind, graph, key } = node;
  const isShare = kind === "source" && graph.sources.some((source) => source.key === key && source.share);
  const subject = volume || (isShare && volumeOf(node));
  return (
    <Paper component="section" aria-label="Selection" withBorder p="xs">
      <Stack gap="xs">
        <SelectionFacts selected={node} />
        {volume && <CeilingDetails host={host} volume={volume} />}
        {volume && volume.mount !== undefined && (
          <LatestRun
            host_id={host.id}
            mount={volume.mount}
            onDisks={!volume.shares.length && !volume.can_be_declared}
          />
        )}
        {volume && <DeviceFiles volume={volume} />}
        {subject && (
          <Group gap="xs">
            {subject.can_be_declared && <DeclareButton host={host} volume={subject} />}
            {kind === "mount" && !isRawDevice(subject) && <CorrectMountButton host={host} volume={subject} />}
          </Group>
        )}
      </Stack>
    </Paper>
  );
}
