import { Paper } from "@mantine/core";
import { PasswordForm } from "@/features/auth/password-form";
import { Page } from "@/shared/ui/page";

export default function PasswordRoute() {
  return (
    <Page title="Change password">
      <Paper withBorder p="md" maw={420}>
        <PasswordForm currentLabel="Current password" />
      </Paper>
    </Page>
  );
}
