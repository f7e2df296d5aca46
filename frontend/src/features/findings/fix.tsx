import { Group, Stack } from "@mantine/core";
import type { Finding } from "@/shared/api/types";
import { CopyButton } from "@/shared/ui/copy-button";
import { FixCost } from "@/shared/ui/fix-cost";
import { ShellCommands } from "@/shared/ui/shell-commands";

export function Fix({ finding }: { finding: Finding }) {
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
      <FixCost findingId={finding.id} />
      <ShellCommands az={finding.fix_az} powershell={finding.fix_powershell} terraform={finding.fix_terraform} />
    </Stack>
  );
}
