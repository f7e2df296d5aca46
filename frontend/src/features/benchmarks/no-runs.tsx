import { Group } from "@mantine/core";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";
import { EmptyState } from "@/shared/ui/empty-state";
import { benchCommand } from "./wording";

export function NoRuns({ mount }: { mount?: string }) {
  const command = benchCommand(mount ?? "MOUNT_POINT");
  return (
    <EmptyState title={mount ? "This volume has no benchmark yet" : "No benchmark yet"}>
      Run this on the host while its database is stopped. It uses its own test file, and asks before it writes.
      <Group justify="center" gap="xs" my="xs">
        <CodeBlock>{command}</CodeBlock>
        <CopyButton text={command} />
      </Group>
      An operator can also add existing output of fio or dd.
    </EmptyState>
  );
}
