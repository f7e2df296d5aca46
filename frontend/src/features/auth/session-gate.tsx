import { Button, Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useMe } from "@/shared/api/session";
import { Brand } from "@/shared/ui/brand";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, usePageTitle } from "@/shared/ui/page";
import { useSignOut } from "./api";
import { PasswordForm } from "./password-form";
import { SignInForm } from "./sign-in-form";
import { useActivity } from "./use-activity";

/** Signing in happens at the address that was asked for, so there is nowhere to redirect to afterwards. */
export function SessionGate({ children }: { children: ReactNode }) {
  const signOut = useSignOut();
  const query = useMe();
  useActivity(!!query.data);
  return (
    <Loaded query={query}>
      {(me) => {
        if (!me) {
          return (
            <Door title="Sign in">
              <SignInForm />
            </Door>
          );
        }
        if (!me.must_change_password) return children;
        return (
          <Door title="Choose your password">
            <Hint>The password of {me.username} is temporary. Change it to continue.</Hint>
            <PasswordForm currentLabel="Temporary password" />
            <Button variant="default" onClick={() => signOut.mutate()}>
              Sign out
            </Button>
          </Door>
        );
      }}
    </Loaded>
  );
}

function Door({ title, children }: { title: string; children: ReactNode }) {
  usePageTitle(title);
  return (
    <Stack component="main" maw={410} mx="auto" px="md" pt="14vh">
      <Brand />
      <Paper withBorder p="lg">
        <Stack gap="sm">
          <Title order={1}>{title}</Title>
          {children}
        </Stack>
      </Paper>
    </Stack>
  );
}
