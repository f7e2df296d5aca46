import { Textarea, type TextareaProps } from "@mantine/core";

export function CommentField(props: TextareaProps) {
  return <Textarea label="Comment" rows={3} maxLength={4000} resize="vertical" data-autofocus {...props} />;
}
