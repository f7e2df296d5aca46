import { Button, Stack, Textarea } from "@mantine/core";
import { type FormEvent, useState } from "react";
import { useHasRole } from "@/shared/api/session";
import { useAction } from "@/shared/api/use-action";
import { ErrorNotice } from "@/shared/ui/notice";
import { addComment } from "./api";

export function CommentForm({ findingId }: { findingId: number }) {
  const [text, setText] = useState("");
  const action = useAction(() => addComment(findingId, text));
  if (!useHasRole("operator")) return null;

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    action.mutate(undefined, { onSuccess: () => setText("") });
  }

  return (
    <form onSubmit={onSubmit}>
      <Stack gap="xs" align="start">
        <Textarea
          label="Comment"
          description="Everyone who can sign in can read it. It cannot be changed later."
          w="100%"
          maw={720}
          rows={3}
          resize="vertical"
          maxLength={4000}
          value={text}
          onChange={(event) => setText(event.currentTarget.value)}
        />
        <ErrorNotice error={action.error} />
        <Button type="submit" size="xs" loading={action.isPending} disabled={!text.trim()}>
          Add comment
        </Button>
      </Stack>
    </form>
  );
}
