import { Group, SegmentedControl, Stack } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import type { Finding } from "@/shared/api/types";
import { CodeBlock } from "@/shared/ui/code-block";
import { CopyButton } from "@/shared/ui/copy-button";

export function Fix({ finding }: { finding: Finding }) {
  const [preferred, setPreferred] = useLocalStorage({ key: "diskscape-shell", defaultValue: "Azure CLI" });
  const shells = Object.entries({ "Azure CLI": finding.fix_az, PowerShell: finding.fix_powershell }).flatMap(
    ([name, commands]) => (commands ? [{ name, commands }] : []),
  );
  const shell = shells.find(({ name }) => name === preferred) ?? shells[0];
  return (
    <Stack gap={6}>
      <Group justify="space-between">
        <h4>How to fix it</h4>
        <CopyButton text={finding.fix} label="Copy as text" />
      </Group>
      <ol>
        {finding.fix_steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
      {shell && (
        <>
          <Group justify="space-between" gap="xs">
            <SegmentedControl
              size="xs"
              aria-label="Shell"
              data={shells.map(({ name }) => name)}
              value={shell.name}
              onChange={setPreferred}
            />
            <CopyButton key={shell.name} text={shell.commands} label="Copy commands" />
          </Group>
          <CodeBlock>{shell.commands}</CodeBlock>
        </>
      )}
    </Stack>
  );
}
