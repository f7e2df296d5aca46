import { Button, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useLocation } from "react-router";
import { Loaded } from "@/shared/ui/loaded";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { useSignIn, useSignInMethods } from "./api";

export function SignInForm() {
  const [wantsPassword, setWantsPassword] = useState(false);
  const { pathname, search, hash } = useLocation();
  const back = new URLSearchParams({ page: pathname + search + hash });
  return (
    <Loaded query={useSignInMethods()}>
      {({ single_sign_on: provider, refusal }) =>
        provider ? (
          <>
            {refusal && (
              <Notice tone="critical" role="alert">
                {refusal}
              </Notice>
            )}
            <Button
              component="a"
              href={`${provider.url}?${back}`}
              variant={wantsPassword ? "default" : "filled"}
              autoFocus
            >
              Sign in with {provider.name}
            </Button>
            {wantsPassword ? (
              <WithPassword hint={`For local administrators, when ${provider.name} is not available.`} />
            ) : (
              <Button variant="subtle" size="compact-sm" onClick={() => setWantsPassword(true)}>
                Use a local administrator's password
              </Button>
            )}
          </>
        ) : (
          <WithPassword hint="The server prints the first administrator's password at its first start. An administrator can reset yours." />
        )
      }
    </Loaded>
  );
}

function WithPassword({ hint }: { hint: string }) {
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
        <Hint>{hint}</Hint>
      </Stack>
    </form>
  );
}
