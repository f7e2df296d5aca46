import { Link } from "react-router";
import { useRule } from "@/shared/api/rules";
import type { Waiver } from "@/shared/api/waivers";
import { selecting, selectionOf } from "@/shared/lib/selection";
import { FindingBadge } from "@/shared/ui/finding-badge";
import { Hint } from "@/shared/ui/page";
import { WaiverNotes } from "@/shared/ui/waiver-note";
import { subjectOf, targetOf } from "@/shared/ui/waiver-request";
import type { Item } from "./api";
import classes from "./golive.module.css";

export function ItemFinding({ finding, waivers }: { finding: Item["findings"][number]; waivers: Waiver[] }) {
  const rule = useRule(finding.rule);
  const waived = finding.waiver_id !== null;
  const volume = finding.mount ?? finding.volume;
  const search = selecting(selectionOf(finding));
  return (
    <div className={classes.against} data-tone={waived ? "waived" : finding.severity} data-rule={finding.rule}>
      <div>
        <FindingBadge severity={finding.severity} waived={waived} />{" "}
        <strong>
          <Link to={`/findings/${finding.id}`}>{finding.summary}</Link>
        </strong>
        <Hint>
          <Link to={{ pathname: `/hosts/${finding.host_id}`, search }}>{finding.host}</Link>
          {volume && ` · ${volume}`} · expected: {finding.expected} · observed: {finding.observed}
        </Hint>
      </div>
      {finding.severity !== "info" && (
        <WaiverNotes
          target={targetOf(finding)}
          subject={subjectOf(finding)}
          waivers={waivers.filter((waiver) => waiver.finding_id === finding.id)}
          isWaived={waived}
          waivable={rule?.waivable}
        />
      )}
    </div>
  );
}
