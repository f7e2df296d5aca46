import { Group } from "@mantine/core";
import { Link } from "react-router";
import { useLandscape } from "@/shared/api/overview";
import { counted, keysOf, SEVERITIES } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";

/** A rule's open findings, each severity a link to its list. */
export function OpenCounts({ rule }: { rule: string }) {
  const { data, error } = useLandscape();
  if (!data) return <Hint>{error ? "Not known" : "…"}</Hint>;
  const counts = data.findings_by_rule.find((each) => each.rule === rule);
  if (!counts) return <Hint>None</Hint>;
  return (
    <Group gap={4}>
      {keysOf(SEVERITIES)
        .filter((severity) => counts[severity] > 0)
        .map((severity) => (
          <Link key={severity} to={`/findings?${new URLSearchParams({ rule, severity })}`}>
            <ToneBadge tone={severity}>{counted(counts[severity], severity)}</ToneBadge>
          </Link>
        ))}
    </Group>
  );
}
