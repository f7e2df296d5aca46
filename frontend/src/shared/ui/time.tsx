import { Group } from "@mantine/core";
import { useForceUpdate, useInterval } from "@mantine/hooks";
import { formatAge, formatTime } from "@/shared/lib/format";
import { ToneBadge } from "./status-badge";

export function Time({ at }: { at: string | null }) {
  return at ? <time dateTime={at}>{formatTime(at)}</time> : "never";
}

export function Age({ at }: { at: string | null }) {
  // An age grows even while the data stays the same.
  useInterval(useForceUpdate(), 30_000, { autoInvoke: true });
  if (!at) return "never";
  return (
    <time dateTime={at} title={formatTime(at)} style={{ whiteSpace: "nowrap" }}>
      {formatAge(at, Date.now())}
    </time>
  );
}

export function EvidenceAge({ at, stale }: { at: string | null; stale: boolean }) {
  return (
    <Group component="span" display="inline-flex" gap={6} wrap="nowrap">
      <Age at={at} />
      {stale && <ToneBadge tone="stale" />}
    </Group>
  );
}
