import { Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useRule } from "@/shared/api/rules";
import type { Finding } from "@/shared/api/types";
import { withStop } from "@/shared/lib/format";
import { selecting, volumeKeyOf } from "@/shared/lib/selection";
import { levelOf } from "@/shared/lib/waived";
import { FindingBadge } from "@/shared/ui/finding-badge";
import { FindingWaivers } from "@/shared/ui/finding-waivers";
import { ReferenceLink } from "@/shared/ui/links";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { RuleLink } from "@/shared/ui/rule-link";
import { Age, Time } from "@/shared/ui/time";
import { ConfirmGone } from "./confirm-gone";
import { DueDate } from "./due-date";
import classes from "./finding.module.css";
import { Fix } from "./fix";

const SOURCES = {
  arm: "Azure Resource Manager",
  imds: "the VM's own metadata (unconfirmed)",
  host: "the host's command output",
};

type Props = {
  finding: Finding;
  /** Where it is, in the words or links that suit the page. */
  place: ReactNode;
  actions: ReactNode;
  /** Beside a diagram, only the heading shows until it is opened. `lit` says whether it belongs to the selection. */
  fold?: { open: boolean; lit?: boolean; toggle: () => void };
};

export function FindingDetails({ finding, place, actions, fold }: Props) {
  const rule = useRule(finding.rule);
  const heading = (
    <>
      <FindingBadge severity={finding.severity} waived={finding.waived} /> {finding.summary}
    </>
  );
  return (
    <article className={classes.details} data-tone={levelOf(finding)} data-rule={finding.rule} data-lit={fold?.lit}>
      <div>
        <h3>
          {fold ? (
            <button type="button" className={classes.toggle} aria-expanded={fold.open} onClick={fold.toggle}>
              <span>{heading}</span>
              <span className={classes.more}>{fold.open ? "Hide" : "Fix"}</span>
            </button>
          ) : (
            heading
          )}
        </h3>
        <Hint>
          {place}
          {finding.owner && ` · owner: ${finding.owner.name}`}
          {finding.due_on && (
            <>
              {" · due: "}
              <DueDate day={finding.due_on} />
            </>
          )}
        </Hint>
        {finding.suspected && <Suspected finding={finding} />}
      </div>
      {(!fold || fold.open) && (
        <div className={classes.body}>
          <Stack gap={6}>
            <dl className={classes.compare}>
              <div>
                <dt>Expected</dt>
                <dd>{finding.expected}</dd>
              </div>
              <div>
                <dt>Observed</dt>
                <dd>{finding.observed}</dd>
              </div>
            </dl>
            <Hint>
              From {SOURCES[finding.source ?? "host"]} · host reported{" "}
              <Age at={finding.has_reported ? finding.reported_at : null} />
            </Hint>
            {finding.held_reason && (
              <Notice tone="unknown" title="Kept open from earlier evidence:">
                {withStop(finding.held_reason)}
              </Notice>
            )}
            {actions}
            {rule?.confirmable && <ConfirmGone finding={finding} />}
            {finding.severity !== "info" && <FindingWaivers finding={finding} />}
          </Stack>
          <Stack gap={6}>
            <Fix finding={finding} />
            <h4>Why it matters</h4>
            <div>
              {finding.why} <ReferenceLink url={finding.reference} />
            </div>
            <Hint>
              <RuleLink rule={finding.rule} /> · Open since <Time at={finding.opened_at} />
            </Hint>
          </Stack>
        </div>
      )}
    </article>
  );
}

function Suspected({ finding }: { finding: Finding }) {
  const key = volumeKeyOf(finding);
  const hostId = finding.host_id;
  return (
    <Hint>
      <strong>Suspected:</strong> it is based on a guess.{" "}
      {key && (
        <Link to={`/hosts/${hostId}?${selecting({ hostId, kind: "mount", key })}`}>Confirm the role of {key}</Link>
      )}
    </Hint>
  );
}
