import { Button, Paper, Stack } from "@mantine/core";
import { api, unwrap } from "@/shared/api/client";
import { useAzure } from "@/shared/api/overview";
import { useHasRole, useHasRoleEverywhere } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { useAction } from "@/shared/api/use-action";
import { plural } from "@/shared/lib/format";
import { SWEEP_STEPS } from "@/shared/lib/sweep-steps";
import { CodeBlock } from "@/shared/ui/code-block";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { Loaded } from "@/shared/ui/loaded";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Age, EvidenceAge, Time } from "@/shared/ui/time";

type Azure = Schemas["AzureOut"];
type Subscription = Schemas["SubscriptionOut"];

export function AzureSettings() {
  return (
    <Loaded query={useAzure()}>
      {(azure) => (azure.subscriptions.length ? <Subscriptions azure={azure} /> : <NotConfigured azure={azure} />)}
    </Loaded>
  );
}

function Subscriptions({ azure }: { azure: Azure }) {
  const checkNow = useAction(() => unwrap(api.POST("/api/v1/azure/sweeps")));
  const action = useHasRole("operator") ? (
    <Button loading={checkNow.isPending} onClick={() => checkNow.mutate()}>
      Check now
    </Button>
  ) : (
    <Hint>An operator can start a check at any time.</Hint>
  );
  return (
    <Section
      title="Subscriptions"
      about={`Diskscape reads their VMs and disks every ${plural(azure.sweep_minutes, "minute")} and changes nothing.`}
      actions={action}
    >
      <ErrorNotice error={checkNow.error} />
      {azure.unconfigured_subscriptions.length > 0 && (
        <Notice tone="warning" title="Some hosts run in subscriptions that are not read.">
          Add <code>{azure.unconfigured_subscriptions.join(",")}</code> to <code>DISKSCAPE_AZURE_SUBSCRIPTIONS</code>{" "}
          and restart. Until then, Diskscape uses their VM metadata.
        </Notice>
      )}
      <DataTable
        label="Subscriptions"
        rows={azure.subscriptions}
        minWidth={1000}
        columns={{
          Subscription: (each) => <code style={{ whiteSpace: "nowrap" }}>{each.id}</code>,
          State: state,
          "Last attempt": (each) => <Age at={each.last_attempt_at} />,
          "Last read": (each) => <EvidenceAge at={each.last_success_at} stale={each.stale} />,
          Next: (each) => each.next_sweep_at && <Age at={each.next_sweep_at} />,
          VMs: (each) => each.vm_count ?? "–",
          Details: details,
        }}
      />
    </Section>
  );
}

function state(subscription: Subscription) {
  if (subscription.error) return <ToneBadge tone="critical">Failed{subscription.sweeping && ", retrying"}</ToneBadge>;
  if (subscription.sweeping) return <ToneBadge tone="info">Checking…</ToneBadge>;
  if (!subscription.last_success_at) return <ToneBadge tone="unknown">Not read yet</ToneBadge>;
  if (subscription.stale) return <ToneBadge tone="warning">Overdue</ToneBadge>;
  return subscription.warnings?.length ? (
    <ToneBadge tone="warning">Partly read</ToneBadge>
  ) : (
    <ToneBadge tone="ok">Read</ToneBadge>
  );
}

function details({ error, warnings, stale, last_success_at, throttled_until, sweeping, step }: Subscription) {
  return (
    <Stack gap={2} maw={560} style={{ overflowWrap: "anywhere" }}>
      {sweeping && step && <Hint>Reading {SWEEP_STEPS[step]}…</Hint>}
      {error && <div>{error}</div>}
      {warnings?.map((warning) => (
        <div key={warning}>{warning}</div>
      ))}
      {throttled_until && Date.parse(throttled_until) > Date.now() && (
        <Hint>
          Azure asks to wait until <Time at={throttled_until} />.
        </Hint>
      )}
      {stale && <Hint>This data is too old, so Diskscape uses the VM metadata in each host's next report.</Hint>}
      {error && !stale && last_success_at && <Hint>Diskscape still uses the data of the last successful sweep.</Hint>}
    </Stack>
  );
}

function NotConfigured({ azure }: { azure: Azure }) {
  const subscriptions = `DISKSCAPE_AZURE_SUBSCRIPTIONS=${azure.unconfigured_subscriptions.join(",") || "ID,ID"}`;
  if (!useHasRoleEverywhere("viewer")) {
    return (
      <EmptyState title="Azure is not read for any of your hosts">
        Their cache settings come from the VMs' own metadata, which can be outdated. An administrator of all landscapes
        can connect their subscriptions.
      </EmptyState>
    );
  }
  return (
    <Paper withBorder p="md" maw={760}>
      <Section
        title="Azure is not connected"
        about="With read access, Diskscape finds your SAP systems and checks their disks before any agent runs."
      >
        <div>
          Give an identity the role <strong>Diskscape Reader</strong> on each subscription. It is defined in{" "}
          <code>deploy/azure/role.json</code>, and <code>docs/azure.md</code> has the commands. The built-in Reader role
          works too, but shows far more.
        </div>
        <div>Then set these variables for the server and any worker, and restart them. With a service principal:</div>
        <CodeBlock>
          {`${subscriptions}\nDISKSCAPE_AZURE_TENANT_ID=…\nDISKSCAPE_AZURE_CLIENT_ID=…\nDISKSCAPE_AZURE_CLIENT_SECRET=…`}
        </CodeBlock>
        <div>Or with the managed identity of the VM that Diskscape runs on:</div>
        <CodeBlock>{`${subscriptions}\nDISKSCAPE_AZURE_MANAGED_IDENTITY=true`}</CodeBlock>
      </Section>
    </Paper>
  );
}
