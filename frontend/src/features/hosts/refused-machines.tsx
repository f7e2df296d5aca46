import { Group, Paper, Radio, SimpleGrid, Stack, TextInput, Title } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { Link } from "react-router";
import { useHasRole } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { Facts } from "@/shared/ui/facts";
import { Hint, Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Age } from "@/shared/ui/time";
import { decideClaim, useClaims } from "./api";

type Claim = Schemas["ClaimOut"];
type Decision = Schemas["DecisionIn"]["decision"];

export function RefusedMachines() {
  return (
    <Section
      title="Refused machines"
      about="These machines look like a known host, for example after a rebuild, a system copy or Site Recovery. Their reports are refused until an administrator decides."
    >
      <PagedList list={useClaims()} empty={<EmptyState title="No decision is pending" />}>
        {(claims) => claims.map((claim) => <ClaimCard key={claim.id} claim={claim} />)}
      </PagedList>
    </Section>
  );
}

const identity = (machine: Claim | Claim["existing_host"]) => ({
  "Resource id": machine.resource_id ?? "not known",
  "DMI UUID": machine.dmi_uuid ?? "not known",
});

function ClaimCard({ claim }: { claim: Claim }) {
  const known = claim.existing_host;
  return (
    <Paper component="article" withBorder p="sm">
      <Stack gap="xs">
        <Group justify="space-between">
          <div>
            <Title order={3}>{claim.hostname}</Title>
            {claim.reason}
          </div>
          {useHasRole("admin") ? (
            <DialogButton
              label="Decide"
              title={`What is this ${claim.hostname}?`}
              variant="filled"
              size="xs"
              form={(close) => <DecisionForm claim={claim} close={close} />}
            />
          ) : (
            <Hint>An administrator decides.</Hint>
          )}
        </Group>
        <SimpleGrid cols={{ base: 1, md: 2 }}>
          <Facts
            items={{
              Refused: claim.hostname,
              ...identity(claim),
              "First seen": <Age at={claim.first_seen_at} />,
              "Last seen": <Age at={claim.last_seen_at} />,
            }}
          />
          <Facts items={{ "Known host": <Link to={`/hosts/${known.id}`}>{known.name}</Link>, ...identity(known) }} />
        </SimpleGrid>
      </Stack>
    </Paper>
  );
}

function DecisionForm({ claim, close }: { claim: Claim; close: () => void }) {
  const [decision, setDecision] = useState<Decision | null>(null);
  const [landscape, setLandscape] = useInputState(claim.landscape);
  const known = claim.existing_host;
  const isSameVm = claim.resource_id !== null && claim.resource_id === known.resource_id;
  return (
    <DialogForm
      submit="Confirm"
      close={close}
      disabled={!decision}
      run={async () =>
        decision && decideClaim(claim.id, { decision, landscape: decision === "new" ? landscape : null })
      }
    >
      <Radio.Group aria-label="Decision" value={decision} onChange={(value) => setDecision(value as Decision)}>
        <Stack gap="sm">
          <Radio
            value="new"
            label="Accept as a new host"
            disabled={isSameVm}
            description={
              isSameVm
                ? `Not possible: it has the resource id of ${known.name}, so it is the same Azure VM.`
                : `For a copy that runs in addition to ${known.name}. Both then report.`
            }
          />
          <Radio
            value="replacement"
            label="Accept as a replacement"
            description={`For a rebuild, a restore or a failover. It takes over the history of ${known.name}, and the previous machine can no longer report.`}
          />
          <Radio
            value="dismissed"
            label="Dismiss"
            description="For a test failover or a short-lived copy. Its reports stay refused until it is enrolled again."
          />
        </Stack>
      </Radio.Group>
      {decision === "new" && (
        <TextInput
          label="Landscape"
          description="A copy that keeps its SID needs another landscape, or it counts as a host of the original system."
          maxLength={100}
          required
          value={landscape}
          onChange={setLandscape}
        />
      )}
    </DialogForm>
  );
}
