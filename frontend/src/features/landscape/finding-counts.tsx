import { Group } from "@mantine/core";
import type { Schemas } from "@/shared/api/types";
import { keysOf, SEVERITIES } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";

export function FindingCounts({ counts }: { counts: Schemas["SeverityCounts"] }) {
  const present = keysOf(SEVERITIES).filter((severity) => counts[severity] > 0);
  if (present.length === 0) return <Hint>None</Hint>;
  return (
    <Group gap={4} wrap="nowrap">
      {present.map((severity) => (
        <ToneBadge key={severity} tone={severity}>
          {counts[severity]} {severity}
        </ToneBadge>
      ))}
    </Group>
  );
}
