import { Group, Paper, Stack } from "@mantine/core";
import type { HostDetail, Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { selfLabelled } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";
import { EmptyState } from "@/shared/ui/empty-state";
import { Facts } from "@/shared/ui/facts";
import { Loaded } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Section } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { useEvidence } from "./api";
import { isFromAzureAlone } from "./host-summary";

export function Evidence({ host }: { host: HostDetail }) {
  if (host.reported_at) return <Report host={host} reportedAt={host.reported_at} />;
  if (isFromAzureAlone(host)) {
    return (
      <EmptyState title="This host is known from Azure alone">
        Add an agent or import the host, and its report appears here. Its resource id is <code>{host.resource_id}</code>
        .
      </EmptyState>
    );
  }
  return (
    <EmptyState title="No report has been checked yet">
      On the host, run <code>sudo systemctl start diskscape-agent</code>, then read{" "}
      <code>journalctl -u diskscape-agent</code>.
    </EmptyState>
  );
}

function Report({ host, reportedAt }: { host: HostDetail; reportedAt: string }) {
  const problems = Object.entries(host.problems);
  return (
    <Loaded query={useEvidence(host.id, reportedAt)}>
      {(evidence) => (
        <>
          <Paper withBorder p="sm">
            <Facts
              items={{
                Collected: <Time at={evidence.collected_at} />,
                Received: <Time at={evidence.received_at} />,
                "Sent by": joined([
                  host.origin === "agent" ? "the host's agent" : "an import",
                  evidence.agent_version && `version ${evidence.agent_version}`,
                ]),
                "Operating system": joined([host.topology?.os_release, host.topology?.kernel]),
                "Resource id": host.resource_id,
              }}
            />
          </Paper>
          {problems.length > 0 && (
            <Section title="Collection errors" about="An error affects only the rules that need that file.">
              {problems.map(([file, problem]) => (
                <Notice key={file} tone="warning" title={file}>
                  {problem}
                </Notice>
              ))}
            </Section>
          )}
          <Files files={evidence.files} />
        </>
      )}
    </Loaded>
  );
}

function Files({ files }: Pick<Schemas["EvidenceOut"], "files">) {
  const url = useUrlState();
  const names = Object.keys(files);
  const name = url.oneOf("file", files) ?? names.find((each) => each.startsWith("lsscsi")) ?? names[0];
  if (name === undefined) return <EmptyState title="The report holds no files" />;
  const text = files[name] ?? "";
  return (
    <Stack gap="xs">
      <Group justify="space-between" align="end">
        <Choice
          label="File"
          choices={selfLabelled(names)}
          value={name}
          onChange={(file: string) => url.set({ file }, { replace: true })}
        />
        <CopyButton key={name} text={text} />
      </Group>
      <CodeBlock wrap={false}>{text || "(empty)"}</CodeBlock>
    </Stack>
  );
}
