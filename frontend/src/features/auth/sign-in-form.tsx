import { Button, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { ErrorNotice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { useSignIn } from "./api";

export function SignInForm() {
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const signIn = useSignIn();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        signIn.mutate({ username, password });
      }}
    >
      <Stack gap="sm">
        <TextInput
          label="User name"
          autoComplete="username"
          autoCapitalize="none"
          autoFocus
          required
          value={username}
          onChange={setUsername}
        />
        <TextInput
          label="Password"
          type="password"
          autoComplete="current-password"
          required
          value={password}
          onChange={setPassword}
        />
        <ErrorNotice error={signIn.error} />
        <Button type="submit" loading={signIn.isPending}>
          Sign in
        </Button>
        <Hint>
          The server prints the first administrator's password at its first start. An administrator can reset yours.
        </Hint>
      </Stack>
    </form>
  );
}
