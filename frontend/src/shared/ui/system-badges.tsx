import { Link } from "react-router";
import type { System } from "@/shared/api/types";
import { formatDate, plural } from "@/shared/lib/format";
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

type Signed = Pick<System, "signoff" | "signed_at" | "findings">;

/** An unwaived fault is sure to block the checklist. Missing evidence does too, which a list cannot see: hence "was". */
function SignoffBadge({ system: { signoff, signed_at, findings } }: { system: Signed }) {
  if (signoff === "changed") return <ToneBadge tone="warning">Changed since sign-off</ToneBadge>;
  if (signoff === "newly-found") return <ToneBadge tone="warning">Signed, but new problems found</ToneBadge>;
  if (findings.critical || findings.warning)
    return <ToneBadge tone="warning">Signed, but would not pass now</ToneBadge>;
  return (
    <span title="Its go-live page says whether it would pass now">
      <ToneBadge tone="signed">Was signed {signed_at && formatDate(signed_at)}</ToneBadge>
    </span>
  );
}

/** What belongs beside a status. A sign-off is never green, since it says nothing about the system's health today. */
export function SystemBadges({ system }: { system: Signed & Pick<System, "id" | "waived" | "rules_off"> }) {
  return (
    <>
      <WaivedCount count={system.waived} />
      <RulesOffBadge rules={system.rules_off} />
      {system.signoff && (
        <Link to={`/systems/${system.id}/golive`}>
          <SignoffBadge system={system} />
        </Link>
      )}
    </>
  );
}
