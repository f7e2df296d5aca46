import { Button, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { type FormEvent, useState } from "react";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { useChangePassword } from "./api";

const SHORTEST = 12;

export function PasswordForm({ currentLabel }: { currentLabel: string }) {
  const [current, setCurrent] = useInputState("");
  const [chosen, setChosen] = useInputState("");
  const [repeated, setRepeated] = useInputState("");
  const [tried, setTried] = useState(false);
  const change = useChangePassword();

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    setTried(true);
    if (chosen === repeated) change.mutate({ current_password: current, new_password: chosen });
  }

  if (change.isSuccess) {
    return (
      <Notice tone="ok" role="status" title="Your password is changed.">
        You are signed out everywhere else.
      </Notice>
    );
  }
  return (
    <form onSubmit={onSubmit}>
      <Stack gap="sm">
        <TextInput
          label={currentLabel}
          type="password"
          autoComplete="current-password"
          required
          value={current}
          onChange={setCurrent}
        />
        <TextInput
          label="New password"
          description={`At least ${SHORTEST} characters`}
          type="password"
          autoComplete="new-password"
          minLength={SHORTEST}
          required
          value={chosen}
          onChange={setChosen}
        />
        <TextInput
          label="Repeat the password"
          type="password"
          autoComplete="new-password"
          required
          value={repeated}
          onChange={setRepeated}
          error={tried && chosen !== repeated && "The two passwords differ."}
        />
        <ErrorNotice error={change.error} />
        <Button type="submit" loading={change.isPending}>
          Change password
        </Button>
      </Stack>
    </form>
  );
}
