import type { Severity } from "@/shared/api/types";
import { ToneBadge } from "./status-badge";

export function FindingBadge({ severity, waived }: { severity: Severity; waived: boolean }) {
  return waived ? <ToneBadge tone="waived">Waived {severity}</ToneBadge> : <ToneBadge tone={severity} />;
}
