import { Button, Group, Modal, Paper } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { ConfirmButton } from "@/shared/ui/dialog";
import { Hint } from "@/shared/ui/page";
import type { Policy } from "./api";
import { type Draft, rebased } from "./draft";
import classes from "./policy.module.css";
import { Review } from "./review";

type Props = { draft: Draft; policy: Policy; setDraft: (draft: Draft | null) => void; onSaved: () => void };

export function DraftBar({ draft, policy, setDraft, onSaved }: Props) {
  const [reviewing, { open, close }] = useDisclosure();
  const [comment, setComment] = useState("");
  const isBehind = draft.base.version !== policy.version;
  const isMerged = !!draft.content.document;
  return (
    <Paper component="section" aria-label="Draft" withBorder className={classes.bar}>
      <Group justify="space-between" gap="xs">
        <div style={{ flex: "1 1 300px" }}>
          <strong>
            {isBehind
              ? `${policy.made_by} has saved version ${policy.version} since you began.`
              : "Your draft is not active yet."}
          </strong>
          <Hint>
            {!isBehind
              ? "This browser keeps it until you save or discard it."
              : isMerged
                ? "You can apply your changes to it. Where both set a value, yours is used."
                : "Your file would undo what that version changed. The preview lists each difference."}
          </Hint>
        </div>
        <Group gap="xs">
          <ConfirmButton label="Discard" title="Discard the draft?" run={async () => setDraft(null)}>
            Your changes are lost, and the policy stays as it is.
          </ConfirmButton>
          {isBehind ? (
            <Button onClick={() => setDraft(rebased(draft, policy))}>
              {isMerged ? "Apply my changes to it" : "Continue with my file"}
            </Button>
          ) : (
            <Button onClick={open}>Preview and save</Button>
          )}
        </Group>
      </Group>
      <Modal
        opened={reviewing}
        onClose={close}
        title="What the draft would change"
        size={900}
        closeOnClickOutside={false}
      >
        <Review {...{ draft, policy, comment, setComment, close, onSaved }} />
      </Modal>
    </Paper>
  );
}
