import { Link } from "react-router";
import type { System } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { ToneBadge } from "./status-badge";

export function WaivedCount({ count }: { count: number }) {
  return count > 0 && <ToneBadge tone="waived">{count} waived</ToneBadge>;
}

/** Stands beside a status, which says nothing about these rules. */
export function RulesOffBadge({ rules }: { rules: string[] }) {
  if (rules.length === 0) return null;
  return (
    <span title={rules.join(", ")}>
      <ToneBadge tone="unknown">{plural(rules.length, "rule")} off</ToneBadge>
    </span>
  );
}

/** What belongs beside a status. "Signed" is not green, since it says nothing about the system's health today. */
export function SystemBadges({ system }: { system: Pick<System, "id" | "waived" | "rules_off" | "signoff"> }) {
  return (
    <>
      <WaivedCount count={system.waived} />
      <RulesOffBadge rules={system.rules_off} />
      {system.signoff && (
        <Link to={`/systems/${system.id}/golive`}>
          {system.signoff === "signed" ? (
            <ToneBadge tone="signed" />
          ) : (
            <ToneBadge tone="warning">Changed since sign-off</ToneBadge>
          )}
        </Link>
      )}
    </>
  );
}
