import { Paper } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { Section } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import type { FindingEvent, Story } from "./api";
import { CommentForm } from "./comment-form";
import classes from "./history.module.css";
import { EventBadge } from "./lines";
import { isClosing, noticed } from "./wording";

/** Events and notes in one list, oldest first. */
export function LifeStory({ story: { finding, events, notes } }: { story: Story }) {
  const steps = [
    ...events.map((it) => ({ key: `e${it.id}`, at: it.at, body: <Event event={it} hostId={finding.host_id} /> })),
    ...notes.map((it) => ({ key: `n${it.id}`, at: it.at, body: <Note note={it} /> })),
  ].toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return (
    <Section title="Story">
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
      <CommentForm findingId={finding.id} />
    </Section>
  );
}

function Event({ event, hostId }: { event: FindingEvent; hostId: number }) {
  const policy = event.policy_version ? `policy version ${event.policy_version}` : "built-in policy";
  return (
    <>
      <EventBadge event={event} /> {!isClosing(event) && `Observed: ${event.observed}. Expected: ${event.expected}.`}
      {event.kind === "withdrawn" && "It no longer applies, but was not shown to be cured."}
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
      {kind === "unassigned" && "left it without an owner"}
      {kind === "comment" && <div className={classes.comment}>{text}</div>}
    </>
  );
}

export function OtherLives({ story: { other_lives, lives } }: { story: Story }) {
  if (other_lives.length === 0) return null;
  const cut = lives - 1 > other_lives.length && `The latest ${other_lives.length} are listed.`;
  return (
    <Section
      title="The same fault at other times"
      about={joined([`It has opened ${lives === 2 ? "twice" : `${lives} times`}.`, cut], " ")}
    >
      <Paper withBorder p="sm">
        <ul className={classes.lines}>
          {other_lives.map((life) => (
            <li key={life.id}>
              <ToneBadge tone={life.severity} />{" "}
              <Link to={`/findings/${life.id}`}>
                <Time at={life.opened_at} />{" "}
                {life.closed_at ? (
                  <>
                    to <Time at={life.closed_at} />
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
