import { AuditLog } from "@/features/audit/audit-log";
import { Sessions } from "@/features/auth/sessions";
import { AzureSettings } from "@/features/azure/azure-settings";
import { AgentCredentials } from "@/features/enrolment/agent-credentials";
import { EnrolmentTokens } from "@/features/enrolment/enrolment-tokens";
import { ExportButtons } from "@/features/exports/export-buttons";
import { Landscapes } from "@/features/landscapes/landscapes";
import { ApiTokens } from "@/features/tokens/api-tokens";
import { Users } from "@/features/users/users";
import { useHasRole, useHasRoleEverywhere } from "@/shared/api/session";
import { Hint, Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function SettingsRoute() {
  const isAdmin = useHasRole("admin");
  const isAdminOfAll = useHasRoleEverywhere("admin");
  const isApprover = useHasRole("approver");
  return (
    <Page title="Settings" beside={!isAdmin && <Hint>Users and tokens are managed by administrators.</Hint>}>
      <UrlTabs
        tabs={{
          azure: { label: "Azure", content: <AzureSettings /> },
          users: isAdmin && { label: "Users", content: <Users /> },
          landscapes: isAdminOfAll && { label: "Landscapes", content: <Landscapes /> },
          sessions: isAdmin && { label: "Sessions", content: <Sessions of="everyone" /> },
          tokens: isAdmin && { label: "API tokens", content: <ApiTokens /> },
          enrolment: isAdmin && { label: "Enrolment tokens", content: <EnrolmentTokens /> },
          agents: isAdmin && { label: "Agent credentials", content: <AgentCredentials /> },
          audit: isApprover && {
            label: "Audit log",
            content: <AuditLog actions={(filters) => <ExportButtons list="audit" filters={filters} />} />,
          },
        }}
      />
    </Page>
  );
}
