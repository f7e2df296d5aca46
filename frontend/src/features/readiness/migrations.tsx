import { Group, List, Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";
import { DataTable } from "@/shared/ui/data-table";
import { Fold } from "@/shared/ui/fold";
import { formatMoney } from "@/shared/ui/money";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { StateBadge } from "./state";

type Host = Schemas["HostReadinessOut"];
type Migration = Host["premium_v2"] | Host["nvme"];

export function ToPremiumV2({ host }: { host: Host }) {
  const { volumes } = host.premium_v2;
  // What all volumes have in common, such as the VM's zone, is said once.
  const verdicts = volumes.map((volume) => volume.verdict);
  const once = (part: "obstacles" | "unknown") => [
    ...new Map(verdicts.flatMap((verdict) => verdict[part] ?? []).map((each) => [each.text, each])).values(),
  ];
  return (
    <HostPlan host={host} migration={host.premium_v2}>
      <Obstacles obstacles={once("obstacles")} unknown={once("unknown")} />
      {volumes.length > 0 && (
        <DataTable
          label={`Volumes of ${host.host}`}
          rows={volumes.map((volume) => ({ ...volume, id: volume.verdict.subject }))}
          columns={{
            Volume: ({ verdict, holds }) => (
              <>
                {verdict.subject || "Volumes that were not seen"}
                <Hint>{holds}</Hint>
              </>
            ),
            Disks: ({ disks }) => disks,
            State: ({ verdict }) => <StateBadge state={verdict.state} />,
            "New speed of each disk": ({ speed, settings }) =>
              speed && (
                <div style={{ maxWidth: 520 }}>
                  <strong>
                    {speed.iops.toLocaleString("en")} IOPS, {speed.mbps.toLocaleString("en")} MB/s
                  </strong>
                  <Hint>{[...speed.reasons, ...settings].join(" ")}</Hint>
                </div>
              ),
          }}
        />
      )}
      {host.premium_v2.steps.length > 0 && <Cost cost={host.cost} />}
    </HostPlan>
  );
}

export function ToNvme({ host }: { host: Host }) {
  const { verdict, size } = host.nvme;
  return (
    <HostPlan host={host} migration={host.nvme}>
      <Obstacles obstacles={verdict.obstacles ?? []} unknown={verdict.unknown ?? []} />
      {size && <Hint>The steps use {size}, which supports NVMe and has at least the same cores and memory.</Hint>}
    </HostPlan>
  );
}

function Cost({ cost }: { cost: Host["cost"] }) {
  if (!cost) return <Hint>The cost is not known, because Diskscape has no prices yet.</Hint>;
  const money = (amount: number) => formatMoney(amount, cost.currency);
  return (
    <div>
      {cost.before != null &&
        cost.after != null &&
        `The disks that are not blocked cost ${money(cost.before)} a month today, and ${money(cost.after)} afterwards. `}
      {cost.text}
      <Hint>{cost.origin}</Hint>
    </div>
  );
}

function HostPlan({ host, migration, children }: { host: Host; migration: Migration; children: ReactNode }) {
  return (
    <Paper component="section" aria-label={host.host} withBorder p="sm">
      <Stack gap="xs">
        <Group gap="sm">
          <Title order={2}>
            <Link to={`/hosts/${host.host_id}`}>{host.host}</Link>
          </Title>
          <StateBadge state={migration.state} />
          <Hint>{host.vm_size}</Hint>
        </Group>
        {children}
        {migration.opens.map((text) => (
          <Notice key={text} tone="warning" title="The change would open a finding.">
            {text}
          </Notice>
        ))}
        {migration.to_check.length > 0 && (
          <Notice tone="info" title="Diskscape cannot see these conditions. Check them yourself.">
            <List fz="inherit">
              {migration.to_check.map((text) => (
                <List.Item key={text}>{text}</List.Item>
              ))}
            </List>
          </Notice>
        )}
        {migration.steps.length > 0 && (
          <Fold summary="The steps in order" open={migration.state === "ready"}>
            <Stack component="ol" gap="xs" m={0}>
              {migration.steps.map(({ text, in_downtime, command }) => (
                <li key={text}>
                  {in_downtime && <ToneBadge tone="stale">Downtime</ToneBadge>} {text}
                  {command && <Command text={command} />}
                </li>
              ))}
            </Stack>
          </Fold>
        )}
      </Stack>
    </Paper>
  );
}

function Obstacles({ obstacles, unknown }: Record<"obstacles" | "unknown", Schemas["Obstacle"][]>) {
  return [...obstacles, ...unknown].map((each) => (
    <Notice key={each.text} tone={obstacles.includes(each) ? "warning" : "unknown"} title={each.text}>
      {each.next_step}
      {each.command && <Command text={each.command} />}
    </Notice>
  ));
}

function Command({ text }: { text: string }) {
  return (
    <Stack gap={4} mt={4}>
      <CodeBlock>{text}</CodeBlock>
      <div>
        <CopyButton text={text} label="Copy commands" />
      </div>
    </Stack>
  );
}
