import { Link } from "react-router";
import type { SystemDetail } from "@/shared/api/types";
import { joined, plural, withStop } from "@/shared/lib/format";
import { selecting, selectionOf, volumeKeyOf } from "@/shared/lib/selection";
import { worstFirst } from "@/shared/lib/waived";
import { Notice } from "@/shared/ui/notice";
import { isNote } from "./notes";

/** What the status means, and what to do first. An unknown system leads with its next steps instead. */
export function SystemVerdict({ system }: { system: SystemDetail }) {
  const { sid, status, stale, findings: counts, waived, rules_off: off } = system;
  if (status === "unknown") return null;
  const [first] = system.hosts
    .flatMap((host) => host.findings)
    .filter((finding) => !isNote(finding) && !finding.waived)
    .toSorted((a, b) => worstFirst(a, b) || Number(!!a.suspected) - Number(!!b.suspected));
  const open = joined(
    [
      counts.critical > 0 && plural(counts.critical, "critical finding"),
      counts.warning > 0 && plural(counts.warning, "warning"),
    ],
    " and ",
  );
  const limits = joined(
    [
      waived > 0 && `${plural(waived, "finding is", "findings are")} waived.`,
      off.length > 0 && `${plural(off.length, "rule is", "rules are")} switched off.`,
    ],
    " ",
  );
  return (
    <section aria-label="Verdict">
      {status !== "ok" ? (
        <Notice tone={status} title={`${sid} has ${open}.`}>
          {first && (
            <div>
              Next, {first.suspected ? "check this suspected finding" : "fix this"} on{" "}
              {joined([first.host, volumeKeyOf(first)], ", ")}: {withStop(first.summary)}{" "}
              <Link to={{ search: selecting(selectionOf(first)) }} replace>
                Show how
              </Link>
              {counts.critical + counts.warning > 1 && (
                <>
                  {" · "}
                  <Link to={`/findings?${new URLSearchParams({ q: sid, landscape: system.landscape })}`}>
                    Assign or plan all findings
                  </Link>
                </>
              )}
            </div>
          )}
        </Notice>
      ) : stale ? (
        <Notice tone="stale" title={`${sid} was OK, but the evidence is old.`}>
          Next, check the agent on {system.hosts.flatMap((host) => (host.stale ? host.name : [])).join(", ")}, or import
          a new report. {limits}
        </Notice>
      ) : (
        <Notice tone="ok" title={`The storage of ${sid} is OK.`}>
          {limits || "No action is needed."}
        </Notice>
      )}
    </section>
  );
}
