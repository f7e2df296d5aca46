import { Anchor, Button, Group, Stack } from "@mantine/core";
import { api, unwrap } from "@/shared/api/client";
import { useHasRole } from "@/shared/api/session";
import { useAction } from "@/shared/api/use-action";
import { usePaged } from "@/shared/api/use-paged";
import { plural } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { ToneIcon } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import classes from "./alerts.module.css";
import { type Alerting, dismiss, type Message, retry } from "./api";
import { Deliveries } from "./deliveries";
import { MessageDialog } from "./message-dialog";
import { TestButton } from "./test-button";

const SHOW = { unsent: "Not delivered" };
const HOLDS = {
  grouping: "until the grouping time ends",
  burst: "for one summary, while more are coming",
  flapping: "until the finding stops opening and closing",
  maintenance: "by a maintenance window",
  "no recipient": "until a recipient is chosen for that SID, environment and severity",
};

export function Outbox({ alerting }: { alerting: Alerting }) {
  const url = useUrlState();
  const show = url.oneOf("show", SHOW);
  const list = usePaged(["messages", show], (range) =>
    unwrap(api.GET("/api/v1/alerts/messages", { params: { query: { unsent: !!show, ...range } } })),
  );
  const retryAll = useAction(() => retry(null));
  const canAct = useHasRole("operator") && !!alerting.trouble;
  const opened = url.id("message");
  const empty = show ? (
    <EmptyState title="No message is pending or refused" />
  ) : (
    <EmptyState title="Nothing has been sent yet">
      A message appears here when a warning or critical finding opens, gets worse or closes.
    </EmptyState>
  );
  return (
    <Section
      title="Outbox"
      about="Every mail and webhook message of the last 90 days. Diskscape retries failed deliveries."
      actions={
        <Group gap="xs">
          {canAct && alerting.trouble?.any_refused && (
            <DialogButton
              label="Stop sending refused"
              title="Stop sending the refused messages?"
              size="sm"
              form={(close) => (
                <DialogForm submit="Stop sending" danger close={close} run={() => dismiss(null)}>
                  <div>Those recipients will never get these messages. The findings stay open.</div>
                </DialogForm>
              )}
            />
          )}
          {canAct && (
            <Button variant="default" loading={retryAll.isPending} onClick={() => retryAll.mutate()}>
              Try all again
            </Button>
          )}
          <Choice
            aria-label="Show"
            none="All messages"
            choices={SHOW}
            value={show}
            onChange={(value: string | null) => url.set({ show: value, page: null })}
          />
          {alerting.has_readers && <TestButton>Send test mail</TestButton>}
        </Group>
      }
    >
      <ErrorNotice error={retryAll.error} />
      {alerting.held.map(({ reason, alerts }) => (
        <Notice key={reason} tone="info">
          {plural(alerts, "alert is", "alerts are")} held {HOLDS[reason]}.
        </Notice>
      ))}
      <PagedList list={list} empty={empty}>
        {(messages) => (
          <ul className={classes.messages} aria-label="Messages">
            {messages.map((message) => (
              <MessageRow key={message.id} message={message} open={() => url.set({ message: String(message.id) })} />
            ))}
          </ul>
        )}
      </PagedList>
      {opened && <MessageDialog id={opened} close={() => url.set({ message: null })} />}
    </Section>
  );
}

function MessageRow({ message, open }: { message: Message; open: () => void }) {
  return (
    <li>
      <Group gap={8} wrap="nowrap" align="start">
        <span className={classes.tone} data-tone={message.tone}>
          <ToneIcon tone={message.tone} />
        </span>
        <Stack gap={0} align="start">
          <Anchor component="button" inherit ta="left" onClick={open}>
            {message.subject}
          </Anchor>
          <Hint>
            <Time at={message.created_at} />
          </Hint>
        </Stack>
      </Group>
      <Deliveries message={message} />
    </li>
  );
}
