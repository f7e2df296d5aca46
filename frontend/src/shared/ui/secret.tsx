import { Group, Stack, Text } from "@mantine/core";
import { CodeBlock } from "./code-block";
import { CopyButton } from "./copy-button";
import { Hint } from "./page";

export function Secret({ label, children }: { label: string; children: string }) {
  return (
    <Stack gap={6}>
      <Group justify="space-between">
        <Text fw={600}>{label}</Text>
        <CopyButton text={children} />
      </Group>
      <CodeBlock>{children}</CodeBlock>
      <Hint>Copy it now. Diskscape keeps only a hash of the secret and cannot show it again.</Hint>
    </Stack>
  );
}
