import {
  IconAlertOctagonFilled,
  IconAlertTriangleFilled,
  IconCircleCheckFilled,
  IconHelpCircle,
  IconHistory,
  IconInfoCircle,
  IconShieldHalf,
  IconSignature,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Severity, Status } from "@/shared/api/types";
import { SEVERITIES, STATUSES } from "@/shared/lib/labels";
import classes from "./ui.module.css";

export type Tone = Status | Severity | "stale" | "waived" | "signed";

const ICONS = {
  critical: IconAlertOctagonFilled,
  warning: IconAlertTriangleFilled,
  unknown: IconHelpCircle,
  ok: IconCircleCheckFilled,
  info: IconInfoCircle,
  stale: IconHistory,
  waived: IconShieldHalf,
  signed: IconSignature,
};
const LABELS = { ...STATUSES, ...SEVERITIES, stale: "Stale", waived: "Waived", signed: "Signed" };

/** Each tone has its own shape, so that none depends on colour. */
export function ToneIcon({ tone, size = 15 }: { tone: Tone; size?: number }) {
  const Icon = ICONS[tone];
  return <Icon size={size} aria-hidden style={{ flex: "none" }} />;
}

export function ToneBadge({ tone, children }: { tone: Tone; children?: ReactNode }) {
  return (
    <span className={classes.badge} data-tone={tone}>
      <ToneIcon tone={tone} />
      {children ?? LABELS[tone]}
    </span>
  );
}

/** An OK on old evidence loses its green. A fault keeps its colour. */
export function StatusBadge({ status, stale }: { status: Status; stale: boolean }) {
  return status === "ok" && stale ? <ToneBadge tone="unknown">Was OK</ToneBadge> : <ToneBadge tone={status} />;
}
