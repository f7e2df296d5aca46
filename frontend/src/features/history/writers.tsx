import { Paper } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { Section } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { useFindingHistory } from "./api";
import classes from "./history.module.css";

type Change = Schemas["ChangeWriters"];

const EVENTS: Record<string, string> = {
  opened: "opened",
  worsened: "got worse",
  resolved: "was resolved",
  withdrawn: "was withdrawn",
};

const NO_WRITER = {
  pending: "Azure's Activity Log does not show yet who changed it. It can be up to 20 minutes late.",
  complete: "Azure's Activity Log shows no write to the VM or its changed disks between the two readings.",
  refused: (
    <>
      Diskscape may not read Azure's Activity Log. <Link to="/settings">The Azure page</Link> names the missing
      permission.
    </>
  ),
  failed: "Azure's Activity Log could not be read.",
};

/** List items. With `inFull`, each write is named, so that it can be found in Azure's portal. */
export function WriterLines({ change: { writers, state }, inFull }: { change: Change; inFull?: boolean }) {
  if (writers.length === 0) return <li className={classes.aside}>{NO_WRITER[state]}</li>;
  return (
    <>
      {writers.map(({ caller, target, writes }) => (
        <li key={caller}>
          <strong>{caller || "A caller that Azure does not name"}</strong> wrote to {target}{" "}
          {writes.length > 1 ? `${writes.length} times, last on ` : "on "}
          <Time at={writes.at(-1)?.at ?? null} />.
          {inFull &&
            writes.map(({ at, operation, resource, correlation_id }) => (
              <div key={`${operation} ${resource} ${correlation_id}`} className={classes.aside}>
                <Time at={at} /> · {operation} on {resource} · correlation ID {correlation_id}
              </div>
            ))}
        </li>
      ))}
      {state !== "complete" && <li className={classes.aside}>The Activity Log may show more changes later.</li>}
    </>
  );
}

export function WhoChangedIt({ changes }: { changes: Change[] }) {
  if (changes.length === 0) return null;
  return (
    <Section
      title="Who changed it"
      about="Azure's Activity Log says who wrote to the VM or a disk. It does not say what each write changed."
    >
      <Paper withBorder p="sm">
        <ul className={classes.lines}>
          {changes.map((change) => (
            <li key={change.id}>
              The finding {EVENTS[change.event ?? ""] ?? "changed"} with a change in Azure between{" "}
              <Time at={change.since} /> and <Time at={change.until} />.
              <ul className={classes.lines} style={{ margin: "3px 0 3px 16px" }}>
                <WriterLines change={change} inFull />
              </ul>
            </li>
          ))}
        </ul>
      </Paper>
    </Section>
  );
}

/** For a finding's card: who wrote to Azure when the finding last opened or got worse. */
export function LatestWriters({ findingId }: { findingId: number }) {
  const change = useFindingHistory(findingId)
    .data?.azure_changes.toSorted((a, b) => Date.parse(a.until) - Date.parse(b.until))
    .at(-1);
  return (
    change && (
      <ul className={classes.lines} aria-label="Who changed it">
        <WriterLines change={change} />
      </ul>
    )
  );
}
