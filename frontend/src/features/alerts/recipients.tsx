import { Group } from "@mantine/core";
import { api, unwrap } from "@/shared/api/client";
import { useHasRole } from "@/shared/api/session";
import { usePaged } from "@/shared/api/use-paged";
import { joined } from "@/shared/lib/format";
import { ENVIRONMENTS } from "@/shared/lib/labels";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton, DialogButton } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { accessLabel } from "@/shared/ui/landscape-access";
import { Hint, Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { ToneBadge } from "@/shared/ui/status-badge";
import type { Recipient } from "./api";
import { KINDS, LEAST_SEVERITIES, RecipientForm } from "./recipient-form";
import { TestButton } from "./test-button";

const remove = (recipient_id: number) =>
  unwrap(api.DELETE("/api/v1/alerts/recipients/{recipient_id}", { params: { path: { recipient_id } } }));

export function Recipients() {
  const list = usePaged(["recipients"], (query) => unwrap(api.GET("/api/v1/alerts/recipients", { params: { query } })));
  const isAdmin = useHasRole("admin");
  const isOperator = useHasRole("operator");
  return (
    <Section
      title="Recipients"
      about="Each recipient gets alerts for the systems you choose. The addresses under Mail settings get all alerts."
      actions={
        isAdmin ? (
          <DialogButton
            label="New recipient"
            title="New recipient"
            variant="filled"
            size="sm"
            form={(close) => <RecipientForm close={close} />}
          />
        ) : (
          <Hint>Recipients are managed by administrators.</Hint>
        )
      }
    >
      <PagedList
        list={list}
        empty={
          <EmptyState title="No recipient yet">Add a system's team, an on-call address or a Teams channel.</EmptyState>
        }
      >
        {(recipients) => (
          <DataTable
            label="Recipients"
            rows={recipients}
            minWidth={900}
            columns={{
              Recipient: (each) => <strong>{each.name}</strong>,
              By: (each) => KINDS[each.kind],
              Landscapes: recipients.some((each) => each.landscapes) && ((each) => accessLabel(each.landscapes)),
              SIDs: (each) => <Sids recipient={each} />,
              Environments: (each) => each.environments.map((name) => ENVIRONMENTS[name]).join(", ") || "All",
              Severity: (each) =>
                each.alerts
                  ? LEAST_SEVERITIES[each.least_severity === "critical" ? "critical" : "warning"]
                  : "No alerts",
              Also: (each) =>
                joined(
                  [
                    each.reminder && "Daily reminder",
                    each.digest && "Weekly summary",
                    each.monthly_report && "Monthly report",
                  ],
                  ", ",
                ) || "–",
              Actions: isOperator && ((each) => <Actions recipient={each} isAdmin={isAdmin} />),
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}

function Sids({ recipient: { sids, warning } }: { recipient: Recipient }) {
  return (
    <>
      {sids.join(", ") || "All"} {warning && <ToneBadge tone="warning">No match</ToneBadge>}
      {warning && <Hint>{warning}</Hint>}
    </>
  );
}

function Actions({ recipient, isAdmin }: { recipient: Recipient; isAdmin: boolean }) {
  return (
    <Group gap={6}>
      <TestButton size="compact-xs" recipientId={recipient.id}>
        Test
      </TestButton>
      {isAdmin && (
        <>
          <DialogButton
            label="Edit"
            title={`Edit ${recipient.name}`}
            size="compact-xs"
            form={(close) => <RecipientForm recipient={recipient} close={close} />}
          />
          <ConfirmButton label="Remove" title={`Remove ${recipient.name}?`} run={() => remove(recipient.id)}>
            It gets no more alerts, not even the pending ones.
          </ConfirmButton>
        </>
      )}
    </Group>
  );
}
