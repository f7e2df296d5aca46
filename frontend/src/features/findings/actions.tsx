import { Button, Checkbox, Group, ScrollArea, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Fragment, type ReactNode, useState } from "react";
import { Link } from "react-router";
import { useHasRole } from "@/shared/api/session";
import { useAction } from "@/shared/api/use-action";
import { dayFromToday } from "@/shared/lib/days";
import { plural } from "@/shared/lib/format";
import { CommentDialogForm } from "@/shared/ui/comment-dialog";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { saveText } from "@/shared/ui/download-button";
import { Loaded } from "@/shared/ui/loaded";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { WaiverForm } from "@/shared/ui/waiver-request";
import { askForWaivers, assign, type Chosen, comment, makePlan, type Outcome, setDueDate, useOwners } from "./api";

const MOST_LINKED = 30;

export type Done = Outcome & { what: string };
/** A single finding asks for its waiver, and shows its fix, in its own details. */
type Props = { findings: Chosen; label: string; onDone: (done: Done) => void; inBulk?: boolean; isClosed?: boolean };

export function Actions({ findings, label, onDone, inBulk, isClosed }: Props) {
  const isOperator = useHasRole("operator");
  const report = async (what: string, outcome: Promise<Outcome>) => onDone({ ...(await outcome), what });
  const plan = useAction(async () => {
    const { text, ...outcome } = await makePlan(findings);
    if (text) saveText(text, `change-plan-${dayFromToday(0)}.txt`);
    onDone({ ...outcome, what: "The change plan covers" });
  });
  const dialog = (name: string, form: (close: () => void) => ReactNode) =>
    isOperator && <DialogButton label={name} title={`${name}: ${label}`} size="compact-xs" form={form} />;

  return (
    <Group gap={6}>
      {!isClosed &&
        dialog("Assign", (close) => (
          <AssignForm
            close={close}
            several={inBulk}
            run={(user_ids) =>
              report(`The owner was ${user_ids.length ? "set" : "removed"} for`, assign({ findings, user_ids }))
            }
          />
        ))}
      {dialog("Comment", (close) => (
        <CommentDialogForm
          submit="Add comment"
          required
          close={close}
          run={(text) => report("The comment was added to", comment({ findings, text }))}
        >
          <Hint>Everyone who can see a finding can read its comments. A comment cannot be changed later.</Hint>
        </CommentDialogForm>
      ))}
      {!isClosed &&
        dialog("Set due date", (close) => (
          <DueDateForm
            close={close}
            run={(due_on) =>
              report(`The due date was ${due_on ? "set" : "removed"} for`, setDueDate({ findings, due_on }))
            }
          />
        ))}
      {inBulk &&
        dialog("Ask for waivers", (close) => (
          <WaiverForm
            close={close}
            send={(request) => report("A waiver was requested for", askForWaivers({ findings, ...request }))}
          >
            <Hint>
              Each finding gets its own waiver, which covers it as it is now. An approver other than you decides.
            </Hint>
          </WaiverForm>
        ))}
      {inBulk && (
        <Button variant="default" size="compact-xs" loading={plan.isPending} onClick={() => plan.mutate()}>
          Download change plan
        </Button>
      )}
      <ErrorNotice error={plan.error} />
    </Group>
  );
}

type FormProps<Value> = { close: () => void; run: (value: Value) => Promise<unknown> };

function AssignForm({ close, run, several }: FormProps<number[]> & { several?: boolean }) {
  const [ids, setIds] = useState<string[]>([]);
  const [sought, setSought] = useInputState("");
  const isShown = (user: { id: number; name: string }) =>
    ids.includes(String(user.id)) || user.name.toLowerCase().includes(sought.trim().toLowerCase());
  return (
    <DialogForm
      submit={ids.length ? "Assign" : "Remove the owner"}
      danger={!ids.length}
      close={close}
      run={() => run(ids.map(Number))}
    >
      <TextInput
        type="search"
        aria-label="Find a user"
        placeholder="Find a user"
        value={sought}
        onChange={setSought}
        // Enter would submit the form, and remove the owners if nobody is ticked yet.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        data-autofocus
      />
      <Loaded query={useOwners()}>
        {(users) => (
          <Checkbox.Group
            label={several ? "Owners" : "Owner"}
            description={
              several && "Several owners share the findings as evenly as possible. Each system goes to one of them."
            }
            value={ids}
            onChange={(next) => setIds(several ? next : next.slice(-1))}
          >
            <ScrollArea.Autosize mah={300} mt="xs">
              <Stack gap={8}>
                {users.filter(isShown).map(({ id, name }) => (
                  <Checkbox key={id} value={String(id)} label={name} />
                ))}
              </Stack>
            </ScrollArea.Autosize>
          </Checkbox.Group>
        )}
      </Loaded>
    </DialogForm>
  );
}

function DueDateForm({ close, run }: FormProps<string | null>) {
  const [day, setDay] = useInputState(dayFromToday(14));
  return (
    <DialogForm submit={day ? "Set due date" : "Remove due date"} close={close} run={() => run(day || null)}>
      <TextInput
        type="date"
        label="Due date"
        description="Clear the field to remove the due date."
        min="2000-01-01"
        max="2999-12-31"
        value={day}
        onChange={setDay}
        data-autofocus
      />
    </DialogForm>
  );
}

export function DoneNotice({ done: { what, applied, not_applied: leftOut } }: { done: Done }) {
  const title = applied.length ? `${what} ${plural(applied.length, "finding")}.` : "Nothing was done.";
  return (
    <Notice tone={leftOut.length ? "warning" : "info"} role="status" title={title}>
      {leftOut.map(({ reason, ids }) => (
        <div key={reason}>
          {plural(ids.length, "finding was", "findings were")} left out. {reason}{" "}
          {ids.slice(0, MOST_LINKED).map((id) => (
            <Fragment key={id}>
              <Link to={`/findings/${id}`} target="_blank">
                #{id}
              </Link>{" "}
            </Fragment>
          ))}
          {ids.length > MOST_LINKED && `and ${ids.length - MOST_LINKED} more`}
        </div>
      ))}
    </Notice>
  );
}

/** The owner, the due date and comments of one finding, by the same requests as for many. */
export function OwnActions({ id, isClosed }: { id: number; isClosed?: boolean }) {
  const [done, setDone] = useState<Done | null>(null);
  return (
    <>
      <Actions
        findings={{ ids: [id], matching: [], without: [] }}
        label="this finding"
        onDone={setDone}
        isClosed={isClosed}
      />
      {done?.applied.length === 0 && <DoneNotice done={done} />}
    </>
  );
}
