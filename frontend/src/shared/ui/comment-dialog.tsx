import { useInputState } from "@mantine/hooks";
import type { ReactNode } from "react";
import { CommentField } from "./comment-field";
import { DialogForm } from "./dialog";

export type CommentDialogProps = {
  submit: string;
  run: (comment: string) => Promise<unknown>;
  close: () => void;
  label?: string;
  required?: boolean;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
};

/** The form of a decision that is recorded with its maker's words. */
export function CommentDialogForm({
  run,
  label = "Comment",
  required,
  disabled,
  children,
  ...form
}: CommentDialogProps) {
  const [comment, setComment] = useInputState("");
  return (
    <DialogForm {...form} run={() => run(comment)} disabled={disabled || (required && !comment.trim())}>
      {children}
      <CommentField label={label} required={required} value={comment} onChange={setComment} />
    </DialogForm>
  );
}
