import type { Tone } from "@/shared/ui/status-badge";
import type { FindingEvent } from "./api";

export const EVENTS: Record<FindingEvent["kind"], string> = {
  opened: "Opened",
  worsened: "Worsened",
  eased: "Improved",
  changed: "Changed",
  resolved: "Resolved",
  withdrawn: "Withdrawn",
};

const CAUSES: Record<string, string> = {
  discovery: "when its VM was found in Azure",
  "first report": "in the first report",
  report: "in a report",
  sweep: "by an Azure sweep",
  correction: "after a correction",
  policy: "after a change of policy or a correction",
  upgrade: "after an upgrade of Diskscape",
  operator: "after an operator's decision",
};

export const noticed = (cause: string | null | undefined) => (cause && CAUSES[cause] ? `Seen ${CAUSES[cause]}` : null);

export const isClosing = ({ kind }: FindingEvent) => kind === "resolved" || kind === "withdrawn";

/** A withdrawn finding was not shown to be cured, so it gets no green. */
export const toneOf = (event: FindingEvent): Tone =>
  event.kind === "resolved" ? "ok" : event.kind === "withdrawn" ? "unknown" : event.severity;
