import { Link } from "react-router";
import type { System } from "@/shared/api/types";
import { ToneBadge } from "./status-badge";

export function WaivedCount({ count }: { count: number }) {
  return count > 0 && <ToneBadge tone="waived">{count} waived</ToneBadge>;
}

/** What belongs beside a status. "Signed" is not green, since it says nothing about the system's health today. */
export function SystemBadges({ system }: { system: Pick<System, "id" | "waived" | "signoff"> }) {
  return (
    <>
      <WaivedCount count={system.waived} />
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
