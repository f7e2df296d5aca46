import { Link } from "react-router";
import { CommentDialogForm } from "@/shared/ui/comment-dialog";
import { Facts } from "@/shared/ui/facts";
import { Hint } from "@/shared/ui/page";
import { Said } from "@/shared/ui/said";
import { Time } from "@/shared/ui/time";
import { type Checklist, reject, sign, submit } from "./api";
import { Changes } from "./changes";
import { differences } from "./differences";
import classes from "./golive.module.css";
import { awaitingDecision, type Step } from "./steps";
import { aboutSystem, shortDigest, tally } from "./wording";

export const STEPS: Record<Step, { label: string; effect: string }> = {
  submit: {
    label: "Submit",
    effect: "Approvers get a mail. An approver other than you signs or rejects exactly this state.",
  },
  sign: {
    label: "Sign",
    effect: "Your signature applies to exactly this state. It can be revoked, but never edited or deleted.",
  },
  reject: { label: "Reject", effect: "The submitter gets mail with your comment, and can submit again." },
};

const CONFIGURATION = "A host's configuration, or the evidence about it";

type Props = {
  step: Step;
  /** As it was when the page was opened. */
  first: Checklist;
  /** As it was when the dialog was opened. Only this is ever sent. */
  seen: Checklist;
  now: Checklist;
  close: () => void;
};

export function StepForm({ step, first, seen, now, close }: Props) {
  const { system, digest } = seen;
  const submission = step === "submit" ? null : awaitingDecision(seen);
  const overtaken = changesMeanwhile(step, seen, now);
  const waivers = seen.waivers.filter((waiver) => waiver.state === "granted");
  const run = (comment: string) =>
    step === "reject"
      ? reject(system.id, { comment, submission_id: submission?.id })
      : { submit, sign }[step](system.id, { digest, comment });
  const history = (
    <Link to={`/systems/${system.id}?tab=timeline`} target="_blank">
      See the system's timeline
    </Link>
  );
  return (
    <CommentDialogForm
      submit={STEPS[step].label}
      run={run}
      close={close}
      required={step === "reject"}
      danger={step === "reject"}
      disabled={overtaken.length > 0}
    >
      <Facts
        items={{
          System: `${system.sid} · ${aboutSystem(system)}`,
          Hosts: seen.hosts.map((host) => host.name).join(", "),
          Items: tally(seen.items),
          Waivers: waivers.length > 0 && (
            <ul className={classes.lines}>
              {waivers.map((waiver) => (
                <li key={waiver.id}>{waiver.subject}</li>
              ))}
            </ul>
          ),
          Metadata: seen.metadata_allowed && "The VM's own metadata is accepted instead of Azure's data",
          Submitted: submission && (
            <Said by={submission.submitted_by} at={submission.submitted_at} comment={submission.comment} />
          ),
          "As of": <Time at={seen.as_of} />,
          Digest: <code title={digest}>{shortDigest(digest)}</code>,
        }}
      />
      {overtaken.length > 0 ? (
        <Changes title="This has changed since you began:" changes={overtaken}>
          Cancel, and look at the checklist again. {history}
        </Changes>
      ) : (
        first.digest !== digest && (
          <Changes
            tone="info"
            title="It includes what changed while this page was open:"
            changes={between(first, seen)}
          >
            {history}
          </Changes>
        )
      )}
      <Hint>{STEPS[step].effect}</Hint>
    </CommentDialogForm>
  );
}

function between(before: Checklist, after: Checklist) {
  const found = differences(before, after);
  return found.length ? found : [CONFIGURATION];
}

function changesMeanwhile(step: Step, seen: Checklist, now: Checklist): string[] {
  const [was, is] = [awaitingDecision(seen), awaitingDecision(now)];
  const moved = now.digest !== seen.digest && step !== "reject";
  if (step === "submit") return moved ? between(seen, now) : [];
  if (was?.id === is?.id) return moved ? now.changed_since_submission : [];
  const overtaken = is
    ? `${is.submitted_by} has submitted it again`
    : `${now.submission?.decided_by} has ${now.submission?.decision} it`;
  return [overtaken, ...(moved ? between(seen, now) : [])];
}
