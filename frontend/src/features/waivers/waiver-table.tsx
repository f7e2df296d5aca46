import { Box, Stack } from "@mantine/core";
import { Link } from "react-router";
import type { Waiver } from "@/shared/api/waivers";
import { formatDate, formatTime } from "@/shared/lib/format";
import { DataTable } from "@/shared/ui/data-table";
import { Hint } from "@/shared/ui/page";
import { Said } from "@/shared/ui/said";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import { WaiverActions } from "@/shared/ui/waiver-actions";
import { ExpiresSoon } from "@/shared/ui/waiver-note";

export const WAIVER_STATES: Record<Waiver["state"], string> = {
  requested: "Requested",
  granted: "Granted",
  refused: "Refused",
  lapsed: "No longer valid",
  expired: "Expired",
  ended: "Ended",
};

const WRAPPED = { overflowWrap: "anywhere", whiteSpace: "pre-wrap" } as const;

/** `readOnly` is for a page that offers the actions elsewhere. */
export function WaiverTable({ waivers, readOnly }: { waivers: Waiver[]; readOnly?: boolean }) {
  return (
    <DataTable
      label="Waivers"
      rows={waivers}
      minWidth={1000}
      columns={{
        State: (waiver) => (
          <Stack gap={6} align="start" miw={readOnly ? undefined : 130}>
            <State state={waiver.state} />
            {!readOnly && <WaiverActions waiver={waiver} />}
          </Stack>
        ),
        Covers: ({ finding_id, system_id, subject }) => (
          <Box maw={420} miw={220} style={WRAPPED}>
            <Link to={finding_id ? `/findings/${finding_id}` : `/systems/${system_id}/golive`}>{subject}</Link>
          </Box>
        ),
        Reason: (waiver) => (
          <Box maw={380} miw={200} style={WRAPPED}>
            {waiver.reason}
            <Hint>
              {waiver.ticket} · <Said by={waiver.requested_by} at={waiver.requested_at} />
            </Hint>
          </Box>
        ),
        Expires: (waiver) => (
          <Stack gap={2} align="start">
            <time dateTime={waiver.expires_at} title={formatTime(waiver.expires_at)} style={{ whiteSpace: "nowrap" }}>
              {formatDate(waiver.expires_at)}
            </time>
            <ExpiresSoon waiver={waiver} />
          </Stack>
        ),
        Decision: (waiver) => (
          <Box maw={340} miw={180} fz={13} style={WRAPPED}>
            {waiver.decided_by && (
              <div>
                {waiver.state === "refused" ? "Refused" : "Granted"} by{" "}
                <Said by={waiver.decided_by} at={waiver.decided_at} comment={waiver.decision_comment} />
              </div>
            )}
            {waiver.ended_at && (
              <div>
                Ended on <Time at={waiver.ended_at} />. {waiver.ended_because}
              </div>
            )}
            {waiver.state === "requested" && <Hint>None yet</Hint>}
          </Box>
        ),
      }}
    />
  );
}

function State({ state }: { state: Waiver["state"] }) {
  if (state !== "requested" && state !== "granted") return WAIVER_STATES[state];
  return <ToneBadge tone={state === "granted" ? "waived" : "info"}>{WAIVER_STATES[state]}</ToneBadge>;
}
