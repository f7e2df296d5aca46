import { Paper } from "@mantine/core";
import { OwnTimeZone } from "@/features/auth/own-time-zone";
import { PasswordForm } from "@/features/auth/password-form";
import { Sessions } from "@/features/auth/sessions";
import { useMe } from "@/shared/api/session";
import { Hint, Page, Section } from "@/shared/ui/page";

export default function PasswordRoute() {
  const me = useMe().data;
  const isFromProvider = me?.single_sign_on;
  return (
    <Page
      title="Your account"
      beside={isFromProvider && <Hint>The identity provider manages your password and your role.</Hint>}
    >
      {!isFromProvider && (
        <Section title="Password">
          <Paper withBorder p="md" maw={420}>
            <PasswordForm currentLabel="Current password" />
          </Paper>
        </Section>
      )}
      {me && <OwnTimeZone saved={me.time_zone} />}
      <Sessions of="own" />
    </Page>
  );
}
