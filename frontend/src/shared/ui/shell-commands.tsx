import { Group, SegmentedControl } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { CodeBlock } from "./code-block";
import { CopyButton } from "./copy-button";
import { DownloadButton } from "./download-button";

/** With `fileStem`, the commands can be downloaded too. */
type Props = { az: string | null; powershell: string | null; terraform?: string | null; fileStem?: string };

/** The same Azure commands for two shells, and the attributes for Terraform. The reader's choice is remembered. */
export function ShellCommands({ az, powershell, terraform, fileStem }: Props) {
  const [preferred, setPreferred] = useLocalStorage({ key: "diskscape-shell", defaultValue: "Azure CLI" });
  const shells = [
    ...(az ? [{ name: "Azure CLI", commands: az, ending: "sh" }] : []),
    ...(powershell ? [{ name: "PowerShell", commands: powershell, ending: "ps1" }] : []),
    ...(terraform ? [{ name: "Terraform", commands: terraform, ending: "txt" }] : []),
  ];
  const shell = shells.find(({ name }) => name === preferred) ?? shells[0];
  if (!shell) return null;
  return (
    <>
      <Group justify="space-between" gap="xs">
        <SegmentedControl
          size="xs"
          aria-label="Shell"
          data={shells.map(({ name }) => name)}
          value={shell.name}
          onChange={setPreferred}
        />
        <Group gap={6}>
          <CopyButton key={shell.name} text={shell.commands} label="Copy commands" />
          {fileStem && (
            <DownloadButton
              text={`${shell.commands}\n`}
              fileName={`${fileStem}.${shell.ending}`}
              label="Download commands"
            />
          )}
        </Group>
      </Group>
      <CodeBlock>{shell.commands}</CodeBlock>
    </>
  );
}
