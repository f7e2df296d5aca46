import type { Checklist } from "./api";

export type Step = "submit" | "sign" | "reject";
type Reader = { id: number | null; isOperator: boolean; isApprover: boolean };

export const awaitingDecision = ({ submission }: Checklist) => (submission?.decision === null ? submission : null);
export const signoffInForce = ({ signoff }: Checklist) => (signoff?.revocation === null ? signoff : null);

/** The steps that this reader can take now, and why not the one that is due. */
export function nextSteps(checklist: Checklist, reader: Reader): { steps: Step[]; whyNot?: string } {
  const submission = awaitingDecision(checklist);
  const isOwn = submission?.submitter_id === reader.id;
  const rejecting: Step[] = submission && reader.isApprover && !isOwn ? ["reject"] : [];
  const only = (whyNot?: string) => ({ steps: rejecting, whyNot });
  const isSubmitted = submission?.digest === checklist.digest;
  const isSigned = signoffInForce(checklist)?.digest === checklist.digest;

  if (isSigned && !isSubmitted) return only();
  if (!checklist.ready) return only(`It can be ${isSubmitted ? "signed" : "submitted"} when no item blocks it.`);
  if (checklist.judging_owed) return only("New evidence is being checked. You can submit or sign when that is done.");
  if (!isSubmitted) return reader.isOperator ? { steps: ["submit", ...rejecting] } : only("An operator can submit it.");
  if (isOwn) return only("You submitted it, so another person, an approver, must sign or reject it.");
  return reader.isApprover ? { steps: ["sign", "reject"] } : only("Only an approver can sign or reject it.");
}
