import type { Schemas } from "@/shared/api/types";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";

export type State = Schemas["Verdict"]["state"];

export const STATES: Record<State, string> = {
  ready: "Ready",
  blocked: "Blocked",
  unknown: "Not known",
  done: "Done",
  "not-applicable": "No data disks",
};
const TONES = { ready: "ok", blocked: "warning", unknown: "unknown", done: "info" } as const;

export function StateBadge({ state }: { state: State }) {
  return state === "not-applicable" ? (
    <Hint>{STATES[state]}</Hint>
  ) : (
    <ToneBadge tone={TONES[state]}>{STATES[state]}</ToneBadge>
  );
}
