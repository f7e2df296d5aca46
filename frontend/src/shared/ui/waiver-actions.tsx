import { Group } from "@mantine/core";
import { useHasRole, useMe } from "@/shared/api/session";
import { decideWaiver, endWaiver, type Waiver } from "@/shared/api/waivers";
import { CommentDialogForm, type CommentDialogProps } from "./comment-dialog";
import { DialogButton } from "./dialog";
import { Facts } from "./facts";
import { Hint } from "./page";
import { Said } from "./said";
import { Time } from "./time";

/** What the reader may do with a waiver. */
export function WaiverActions({ waiver }: { waiver: Waiver }) {
  const [isOperator, isApprover] = [useHasRole("operator"), useHasRole("approver")];
  const isOwn = useMe().data?.id === waiver.requester_id;
  const isRequest = waiver.state === "requested";
  const decides = isRequest && isApprover && !isOwn;
  if (!isOperator || !(isRequest || waiver.state === "granted")) return null;
  const decide = (grant: boolean) => (comment: string) => decideWaiver(waiver.id, { grant, comment });
  return (
    <Group gap={6}>
      {decides ? (
        <>
          <Action waiver={waiver} submit="Grant" title="Grant this waiver?" run={decide(true)}>
            While the waiver is valid, this causes no alert and does not block a go-live.
          </Action>
          <Action waiver={waiver} submit="Refuse" title="Refuse this waiver?" danger run={decide(false)}>
            The person who asked gets mail with your comment.
          </Action>
        </>
      ) : (
        <Action
          waiver={waiver}
          submit={isRequest ? "Withdraw request" : "End waiver"}
          title={isRequest ? "Withdraw this request?" : "End this waiver now?"}
          label="Reason"
          required
          danger
          run={(reason) => endWaiver(waiver.id, reason)}
        >
          {isRequest ? "Nobody will decide on it." : "What it covers counts again, unless another waiver covers it."}
        </Action>
      )}
      {isRequest && !decides && (
        <Hint>{isApprover ? "You asked, so another approver decides." : "An approver decides."}</Hint>
      )}
    </Group>
  );
}

type ActionProps = Omit<CommentDialogProps, "close"> & { waiver: Waiver; title: string };

function Action({ waiver, title, children, ...form }: ActionProps) {
  return (
    <DialogButton
      label={form.submit}
      title={title}
      size="compact-xs"
      form={(close) => (
        <CommentDialogForm {...form} close={close}>
          <Facts
            items={{
              Covers: waiver.subject,
              Asked: <Said by={waiver.requested_by} at={waiver.requested_at} comment={waiver.reason} />,
              Ticket: waiver.ticket,
              Expires: <Time at={waiver.expires_at} />,
            }}
          />
          <Hint>{children}</Hint>
        </CommentDialogForm>
      )}
    />
  );
}
