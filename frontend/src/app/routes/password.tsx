import { Paper } from "@mantine/core";
import { PasswordForm } from "@/features/auth/password-form";
import { Sessions } from "@/features/auth/sessions";
import { useMe } from "@/shared/api/session";
import { Hint, Page, Section } from "@/shared/ui/page";

export default function PasswordRoute() {
  const isFromProvider = useMe().data?.single_sign_on;
  return (
    <Page
      title="Your account"
      beside={isFromProvider && <Hint>Your password and your role are kept by the identity provider.</Hint>}
    >
      {!isFromProvider && (
        <Section title="Password">
          <Paper withBorder p="md" maw={420}>
            <PasswordForm currentLabel="Current password" />
          </Paper>
        </Section>
      )}
      <Sessions of="own" />
    </Page>
  );
}
