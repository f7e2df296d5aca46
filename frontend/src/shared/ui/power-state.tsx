import type { Host } from "@/shared/api/types";
import { ToneBadge } from "./status-badge";

const OFF = ["stopping", "stopped", "deallocating", "deallocated"];

/** As Azure last showed it. A report that is newer proves that the VM has started since. */
export const isOff = ({ power_state: state, arm_observed_at: seenAt, reported_at: reportedAt }: Host) =>
  OFF.includes(state ?? "") && !(seenAt && reportedAt && Date.parse(reportedAt) > Date.parse(seenAt));

export function OffBadge({ host }: { host: Host }) {
  return isOff(host) && <ToneBadge tone="unknown">Off ({host.power_state})</ToneBadge>;
}
