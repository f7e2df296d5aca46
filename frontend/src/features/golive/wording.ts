import type { Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { ENVIRONMENTS, keysOf } from "@/shared/lib/labels";
import type { Tone } from "@/shared/ui/status-badge";
import type { Item, Stage } from "./api";

type Look = { label: string; tone: Tone };

export const ITEM_STATES: Record<Item["state"], Look> = {
  failed: { label: "Failed", tone: "critical" },
  "missing-evidence": { label: "Missing evidence", tone: "warning" },
  waived: { label: "Waived", tone: "waived" },
  passed: { label: "Passed", tone: "ok" },
  "not-applicable": { label: "Not applicable", tone: "unknown" },
};

const STAGES: Record<Stage, Look> = {
  blocked: { label: "Blocked", tone: "critical" },
  ready: { label: "Ready to submit", tone: "info" },
  submitted: { label: "Awaiting signature", tone: "info" },
  rejected: { label: "Rejected", tone: "critical" },
  signed: { label: "Signed", tone: "ok" },
  changed: { label: "Changed since sign-off", tone: "warning" },
  "newly-found": { label: "Signed, but new problems found", tone: "warning" },
  revoked: { label: "Sign-off revoked", tone: "critical" },
};

/** A stage outlasts the evidence, so it loses its calm colour while anything blocks. */
export function lookOf(stage: Stage, blockers: number, changedSinceSubmission: string[]): Look {
  if (changedSinceSubmission.length) return { label: "Submitted, but changed since", tone: "warning" };
  if (blockers && stage === "signed") return { label: "Signed, but would not pass now", tone: "warning" };
  if (blockers && stage === "submitted") return { label: "Submitted, but blocked now", tone: "warning" };
  return STAGES[stage];
}

export const blocks = ({ state }: Item) => state === "failed" || state === "missing-evidence";

export const tally = (items: Item[]) =>
  joined(
    keysOf(ITEM_STATES).map((state) => {
      const count = items.filter((item) => item.state === state).length;
      return count > 0 && `${count} ${ITEM_STATES[state].label.toLowerCase()}`;
    }),
  );

export const aboutSystem = (system: Pick<Schemas["SystemFacts"], "description" | "environment" | "landscape">) =>
  joined([
    system.description,
    ENVIRONMENTS[system.environment],
    system.landscape !== "default" && `landscape ${system.landscape}`,
  ]);

export const shortDigest = (digest: string) => digest.slice(0, 12);
