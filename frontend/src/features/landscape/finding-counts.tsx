import { Group } from "@mantine/core";
import type { Schemas } from "@/shared/api/types";
import { counted, keysOf, SEVERITIES } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";

export function FindingCounts({ counts, waived }: { counts: Schemas["SeverityCounts"]; waived?: number }) {
  const present = keysOf(SEVERITIES).filter((severity) => counts[severity] > 0);
  if (present.length === 0) return <Hint>{waived ? "Only waived" : "None"}</Hint>;
  return (
    <Group gap={6} wrap="nowrap">
      {present.map((severity) =>
        severity === "info" ? (
          <Hint key={severity}>
            <span style={{ whiteSpace: "nowrap" }}>{counts.info} info</span>
          </Hint>
        ) : (
          <ToneBadge key={severity} tone={severity}>
            {counted(counts[severity], severity)}
          </ToneBadge>
        ),
      )}
    </Group>
  );
}
