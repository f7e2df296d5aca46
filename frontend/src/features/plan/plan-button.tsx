import { Button, Group, Modal, Stack } from "@mantine/core";
import type { HostDetail, Schemas } from "@/shared/api/types";
import { joined, plural } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { CopyButton } from "@/shared/ui/copy-button";
import { DownloadButton } from "@/shared/ui/download-button";
import { Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { ShellCommands } from "@/shared/ui/shell-commands";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";

/** Every fix of one VM, whichever of its SIDs the page is about. */
export function PlanButton({ host }: { host: HostDetail }) {
  const url = useUrlState();
  if (!host.plan || host.retired_at) return null;
  return (
    <>
      <Button
        variant="light"
        size="compact-xs"
        ml="auto"
        onClick={() => url.set({ plan: String(host.id) }, { replace: true })}
      >
        {host.plan.needs_downtime ? "Change plan (one downtime)" : "Change plan (no downtime)"}
      </Button>
      <Modal
        opened={url.id("plan") === host.id}
        onClose={() => url.set({ plan: null }, { replace: true })}
        title={`Change plan for ${host.name}`}
        size={860}
      >
        <PlanText host={host} plan={host.plan} />
      </Modal>
    </>
  );
}

function PlanText({ host, plan }: { host: HostDetail; plan: Schemas["Plan"] }) {
  const fileStem = `plan-${host.name.replace(/[^\w.-]/g, "_")}`;
  const notes = plan.left_out > 0 ? `It leaves out ${plural(plan.left_out, "info finding")}.` : undefined;
  return (
    <Stack style={{ overflowWrap: "anywhere" }}>
      <Group justify="space-between" gap="xs">
        <Hint>
          From the report of <Time at={host.reported_at} />. Diskscape runs none of it.
        </Hint>
        <Group gap={6}>
          <CopyButton text={plan.text} label="Copy the plan" />
          <DownloadButton text={plan.text} fileName={`${fileStem}.txt`} label="Download the plan" />
        </Group>
      </Group>
      {(host.stale || host.error || host.topology?.vm?.stale) && (
        <Notice tone="stale" title="It is based on old evidence.">
          Check that each disk is still where the plan says before you run anything.
        </Notice>
      )}
      <Section title="What it fixes" about={notes}>
        {plan.findings.map(({ rule, severity, mount, summary }) => (
          <div key={`${rule} ${mount} ${summary}`}>
            <ToneBadge tone={severity} /> {joined([summary, mount])}
          </div>
        ))}
      </Section>
      {!!plan.omitted?.length && (
        <Section title="What it leaves out" about="These findings stay open.">
          {plan.omitted.map(({ rule, severity, volume, summary, waived, held_reason }) => (
            <div key={`${rule} ${volume} ${summary}`}>
              <ToneBadge tone={severity} /> {joined([summary, volume])}
              <Hint>{waived ? "It is waived." : `It is kept open from earlier evidence: ${held_reason}.`}</Hint>
            </div>
          ))}
        </Section>
      )}
      <Section title="Steps">
        <Stack component="ol" gap={4} my={0} pl="lg">
          {plan.steps.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </Stack>
      </Section>
      {(plan.az || plan.terraform) && (
        <Section title="Commands">
          <ShellCommands az={plan.az} powershell={plan.powershell} terraform={plan.terraform} fileStem={fileStem} />
        </Section>
      )}
    </Stack>
  );
}
