import { Group, Paper, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { useHasRole } from "@/shared/api/session";
import type { Finding } from "@/shared/api/types";
import { askForWaiver, type WaiverTarget } from "@/shared/api/waivers";
import { dayFromToday, endOfDay } from "@/shared/lib/days";
import { joined } from "@/shared/lib/format";
import { volumeKeyOf } from "@/shared/lib/selection";
import { CommentField } from "./comment-field";
import { DialogButton, DialogForm } from "./dialog";
import { Notice } from "./notice";
import { Hint } from "./page";

const USUAL_DAYS = 30;
const MOST_DAYS = 364;

type Props = { target: WaiverTarget; subject: string };

export const subjectOf = (finding: Pick<Finding, "host" | "mount" | "volume" | "summary" | "severity" | "observed">) =>
  `${joined([finding.host, volumeKeyOf(finding)], " ")}: ${finding.summary} (${finding.severity}; observed ${finding.observed})`;

export function targetOf(finding: Pick<Finding, "id" | "severity" | "luns" | "observed">): WaiverTarget {
  const { id, severity, luns, observed } = finding;
  return { finding_id: id, seen: { severity, luns, observed } };
}

export function AskForWaiver({ renews, ...form }: Props & { renews: boolean }) {
  if (!useHasRole("operator")) return null;
  const label = renews ? "Ask to renew" : "Ask for a waiver";
  return (
    <DialogButton label={label} title={label} size="compact-xs" form={(close) => <Form {...form} close={close} />} />
  );
}

function Form({ target, subject, close }: Props & { close: () => void }) {
  const [firstSubject] = useState(subject);
  return (
    <WaiverForm close={close} send={(request) => askForWaiver({ ...target, ...request })}>
      <Paper withBorder p="xs" style={{ overflowWrap: "anywhere", whiteSpace: "pre-line" }}>
        {subject}
      </Paper>
      {subject !== firstSubject && (
        <Notice tone="warning" title="This has changed since you began." role="alert">
          The waiver would cover it as it is now. It was: {firstSubject}
        </Notice>
      )}
      <Hint>
        An approver other than you decides.{" "}
        {"finding_id" in target
          ? "Once waived, the finding stays visible, sends no mail and does not count towards the status. The waiver ends if the finding gets worse."
          : "The waiver covers only this missing evidence, never a finding. It ends if more evidence is missing."}
      </Hint>
    </WaiverForm>
  );
}

type Request = { reason: string; ticket: string; expires_at: string };
type FormProps = { send: (request: Request) => Promise<unknown>; close: () => void; children: ReactNode };

export function WaiverForm({ send, close, children }: FormProps) {
  const [reason, setReason] = useInputState("");
  const [ticket, setTicket] = useInputState("");
  const [lastDay, setLastDay] = useInputState(dayFromToday(USUAL_DAYS));
  return (
    <DialogForm
      submit="Send request"
      close={close}
      run={() => send({ reason, ticket, expires_at: endOfDay(lastDay) })}
      disabled={!reason.trim() || !ticket.trim()}
    >
      {children}
      <CommentField label="Reason" required value={reason} onChange={setReason} />
      <Group grow align="start">
        <TextInput label="Ticket" required maxLength={100} value={ticket} onChange={setTicket} />
        <TextInput
          type="date"
          label="Last day"
          required
          min={dayFromToday(0)}
          max={dayFromToday(MOST_DAYS)}
          value={lastDay}
          onChange={setLastDay}
        />
      </Group>
    </DialogForm>
  );
}
