import { Group } from "@mantine/core";
import { useHasRole } from "@/shared/api/session";
import { CommentDialogForm } from "@/shared/ui/comment-dialog";
import { DataTable } from "@/shared/ui/data-table";
import { DialogButton } from "@/shared/ui/dialog";
import { Facts } from "@/shared/ui/facts";
import { FileLink } from "@/shared/ui/file-link";
import { Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Said } from "@/shared/ui/said";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import { type Checklist, revoke, type Signoff, useSignoffs } from "./api";
import { signoffInForce } from "./steps";
import { shortDigest } from "./wording";

export function Signoffs({ checklist }: { checklist: Checklist }) {
  const isApprover = useHasRole("approver");
  const list = useSignoffs(checklist.system.id);
  const isInForce = (signoff: Signoff) => signoff.id === signoffInForce(checklist)?.id;
  const state = (signoff: Signoff) => {
    if (signoff.revocation) return <ToneBadge tone="critical">Revoked</ToneBadge>;
    if (signoff.id < (checklist.signoff?.id ?? 0)) return "Replaced";
    if (checklist.changed_since_signoff.length) return <ToneBadge tone="warning">Changed since</ToneBadge>;
    if (checklist.newly_found.length) return <ToneBadge tone="warning">New problems found</ToneBadge>;
    if (checklist.blocked_since_signoff.length) return <ToneBadge tone="warning">Would not pass now</ToneBadge>;
    return <ToneBadge tone="signed">Current</ToneBadge>;
  };
  return (
    <Section title="Sign-offs" about="Each record is complete, and is never edited or deleted.">
      <PagedList list={list} empty={null}>
        {(signoffs) => (
          <DataTable
            label="Sign-offs"
            rows={signoffs}
            minWidth={720}
            columns={{
              State: state,
              People: people,
              Record: (signoff) => (
                <Group gap={6} wrap="nowrap" w="max-content">
                  {["pdf", "json"].map((format) => (
                    <FileLink key={format} path={`/signoffs/${signoff.id}/record.${format}`} size="compact-xs">
                      {format.toUpperCase()}
                    </FileLink>
                  ))}
                  {isApprover && !signoff.revocation && <RevokeButton signoff={signoff} inForce={isInForce(signoff)} />}
                </Group>
              ),
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}

const people = ({ submission, signed_by, signed_at, revocation }: Signoff) => (
  <Facts
    items={{
      Submitted: <Said by={submission.submitted_by} at={submission.submitted_at} comment={submission.comment} />,
      Signed: <Said by={signed_by} at={signed_at} comment={submission.decision_comment} />,
      Revoked: revocation && <Said by={revocation.revoked_by} at={revocation.revoked_at} comment={revocation.reason} />,
    }}
  />
);

function RevokeButton({ signoff, inForce }: { signoff: Signoff; inForce: boolean }) {
  return (
    <DialogButton
      label="Revoke"
      title={`Revoke the sign-off ${shortDigest(signoff.digest)}?`}
      size="compact-xs"
      form={(close) => (
        <CommentDialogForm
          submit="Revoke"
          label="Reason"
          required
          danger
          close={close}
          run={(reason) => revoke(signoff.id, reason)}
        >
          <div>
            {signoff.signed_by} signed it on <Time at={signoff.signed_at} />. The record is kept, and permanently marked
            as revoked. {inForce && "The system is then no longer signed, and its gate closes."}
          </div>
        </CommentDialogForm>
      )}
    />
  );
}
