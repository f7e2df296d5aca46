import { Group, Text } from "@mantine/core";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";
import { Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import type { VolumePlan } from "./api";

export function Commands({ plan: { commands, obstacles, capacity_gib } }: { plan: VolumePlan }) {
  if (obstacles.length > 0) return null;
  if (!commands)
    return <Hint>There are no commands, because no safe volume name can be made from this mount point.</Hint>;
  return (
    <Section
      title={`Add it as ${commands.mount}`}
      about={`${capacity_gib.toLocaleString("en")} GiB on new disks, which Azure bills. The commands touch no existing disk, and Diskscape never runs them.`}
    >
      {commands.notes.map((note) => (
        <Notice key={note} tone="info">
          {note}
        </Notice>
      ))}
      <Step title="1. With the Azure CLI, in bash" text={commands.az} />
      <Step title="2. On the VM, in bash as root" text={commands.host} />
    </Section>
  );
}

function Step({ title, text }: { title: string; text: string }) {
  return (
    <>
      <Group justify="space-between">
        <Text size="sm" fw={600}>
          {title}
        </Text>
        <CopyButton text={text} label="Copy commands" />
      </Group>
      <CodeBlock>{text}</CodeBlock>
    </>
  );
}
