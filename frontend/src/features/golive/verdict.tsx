import { Group } from "@mantine/core";
import { Link } from "react-router";
import { plural } from "@/shared/lib/format";
import { Facts } from "@/shared/ui/facts";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { Said } from "@/shared/ui/said";
import { ToneIcon } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import type { Checklist } from "./api";
import { Changes } from "./changes";
import classes from "./golive.module.css";
import { MetadataLeave } from "./metadata-leave";
import { DateButton, PlannedDay } from "./planned-day";
import { StepButtons } from "./step-buttons";
import { signoffInForce } from "./steps";
import { blocks, lookOf, tally } from "./wording";

export function Verdict({ checklist }: { checklist: Checklist }) {
  const { system, stage, items, digest, changed_since_signoff: drift, changed_since_submission: overtaken } = checklist;
  const blockers = items.filter(blocks).length;
  const { label, tone } = lookOf(stage, blockers, overtaken);
  const signoff = signoffInForce(checklist);
  const revocation = checklist.signoff?.revocation;
  const { newly_found: found, blocked_since_signoff: blocked } = checklist;
  const off = new Set(checklist.hosts.flatMap((host) => host.topology?.rules_off ?? []));
  return (
    <section className={classes.verdict} data-tone={tone} aria-label="Verdict">
      <Group justify="space-between" gap="xs">
        <div>
          <h2>
            <ToneIcon tone={tone} size={22} /> {label}
          </h2>
          {blockers > 0 && <strong>{plural(blockers, "item blocks", "items block")}. </strong>}
          {tally(items)}
        </div>
        <StepButtons checklist={checklist} />
      </Group>
      {checklist.hosts.length === 0 && <Notice tone="unknown">This system has no host, so nothing can pass.</Notice>}
      {revocation && (
        <Notice tone="critical" title="The last sign-off was revoked by">
          <Said by={revocation.revoked_by} at={revocation.revoked_at} comment={revocation.reason} />
        </Notice>
      )}
      {signoff && stage === "rejected" && (
        <Notice tone="warning" title="A rejection does not revoke a sign-off.">
          The gate still uses the sign-off of <Time at={signoff.signed_at} />, until an approver revokes it below.
        </Notice>
      )}
      {signoff && checklist.judging_owed && (
        <Notice tone="unknown">New evidence is still being evaluated, so a change may not show yet.</Notice>
      )}
      {overtaken.length > 0 && (
        <Changes title="Changed since it was submitted:" changes={overtaken}>
          It must be submitted again before it can be signed.
        </Changes>
      )}
      {drift.length > 0 && (
        <Changes title="What differs from the signed record:" changes={drift}>
          Undo the change, or submit and sign again.{" "}
          <Link to={`/systems/${system.id}?tab=timeline`}>See the system's timeline</Link>
        </Changes>
      )}
      {found.length > 0 && (
        <Changes title="Newly found since the sign-off:" changes={found}>
          The system has not changed, but newer rules find more. The gate is closed. Fix or waive each problem, then
          submit and sign again.
        </Changes>
      )}
      {blocked.length > 0 && (
        <Changes title="The gate is closed:" changes={blocked}>
          It opens again when each item is fixed, has its evidence or is waived, or after a new sign-off.
        </Changes>
      )}
      {signoff && drift.length + found.length + blocked.length === 0 && signoff.digest !== digest && (
        <Hint>
          The configuration is as it was signed, but other evidence has changed. The items below are current. The signed
          ones are in the record.
        </Hint>
      )}
      <Facts
        items={{
          "Blocked by": titles(items.filter(blocks)),
          "Accepted by waiver": titles(items.filter((item) => item.state === "waived")),
          "Not checked": off.size > 0 && `The policy switches off ${plural(off.size, "rule")}.`,
          ...signatures(checklist),
          "Go-live date": (
            <Group gap="xs">
              <PlannedDay day={checklist.planned_on} stage={stage} />
              <DateButton system={system} day={checklist.planned_on} />
            </Group>
          ),
          "VM metadata": <MetadataLeave checklist={checklist} />,
          "Evidence as of": <Time at={checklist.as_of} />,
        }}
      />
    </section>
  );
}

const titles = (items: Checklist["items"]) => items.map((item) => item.title).join("; ");

function signatures({ submission }: Checklist) {
  const decided = submission?.decision && (
    <Said by={submission.decided_by} at={submission.decided_at} comment={submission.decision_comment} />
  );
  return {
    Submitted: submission && (
      <Said by={submission.submitted_by} at={submission.submitted_at} comment={submission.comment} />
    ),
    Signed: submission?.decision === "signed" && decided,
    Rejected: submission?.decision === "rejected" && decided,
  };
}
