import { Paper } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { startOfDay } from "@/shared/lib/days";
import { formatDate, joined } from "@/shared/lib/format";
import { Section } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import type { FindingEvent, FindingHistory } from "./api";
import classes from "./history.module.css";
import { EventBadge } from "./lines";
import { isClosing, noticed } from "./wording";

/** Events and notes in one list, oldest first. */
export function EventsAndComments({ history: { finding, events, notes } }: { history: FindingHistory }) {
  const steps = [
    ...events.map((it) => ({ key: `e${it.id}`, at: it.at, body: <Event event={it} hostId={finding.host_id} /> })),
    ...notes.map((it) => ({ key: `n${it.id}`, at: it.at, body: <Note note={it} /> })),
  ].toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return (
    <Section title="History">
      <Paper withBorder className={classes.list}>
        <ol className={classes.rows}>
          {steps.map(({ key, at, body }) => (
            <li key={key} className={classes.row} data-dated>
              <span className={classes.aside}>
                <Time at={at} />
              </span>
              <div>{body}</div>
            </li>
          ))}
        </ol>
      </Paper>
    </Section>
  );
}

function Event({ event, hostId }: { event: FindingEvent; hostId: number }) {
  const policy = event.policy_version ? `policy version ${event.policy_version}` : "built-in policy";
  return (
    <>
      <EventBadge event={event} /> {!isClosing(event) && `Observed: ${event.observed}. Expected: ${event.expected}.`}
      {event.kind === "withdrawn" && "It no longer applies, but was not shown to be fixed."}
      <div className={classes.aside}>
        {joined([noticed(event.cause), `rule version ${event.rule_version}`, policy])} ·{" "}
        <Link to={`/hosts/${hostId}?${new URLSearchParams({ tab: "past", at: event.at })}`}>The host as it was</Link>
      </div>
    </>
  );
}

function Note({ note: { kind, made_by, text } }: { note: Schemas["NoteOut"] }) {
  return (
    <>
      <strong>{made_by}</strong> {kind === "assigned" && `assigned it to ${text}`}
      {kind === "unassigned" && "removed its owner"}
      {kind === "due" && (text ? `set its due date to ${formatDate(startOfDay(text))}` : "removed its due date")}
      {kind === "comment" && <div className={classes.comment}>{text}</div>}
    </>
  );
}

export function OtherOccurrences({ history: { other_lives: others, lives: count } }: { history: FindingHistory }) {
  if (others.length === 0) return null;
  const cut = count - 1 > others.length && `The latest ${others.length} are listed.`;
  return (
    <Section
      title="The same problem at other times"
      about={joined([`It has opened ${count === 2 ? "twice" : `${count} times`}.`, cut], " ")}
    >
      <Paper withBorder p="sm">
        <ul className={classes.lines}>
          {others.map((other) => (
            <li key={other.id}>
              <ToneBadge tone={other.severity} />{" "}
              <Link to={`/findings/${other.id}`}>
                <Time at={other.opened_at} />{" "}
                {other.closed_at ? (
                  <>
                    to <Time at={other.closed_at} />
                  </>
                ) : (
                  "and still open"
                )}
              </Link>
            </li>
          ))}
        </ul>
      </Paper>
    </Section>
  );
}
