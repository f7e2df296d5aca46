import { api, unwrap } from "@/shared/api/client";
import { usePaged } from "@/shared/api/use-paged";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { isLive, TokenState } from "@/shared/ui/token-state";
import { AddHostButton } from "./add-host-button";

const revoke = (token_id: number) =>
  unwrap(api.DELETE("/api/v1/enrolment-tokens/{token_id}", { params: { path: { token_id } } }));

export function EnrolmentTokens() {
  const list = usePaged(["enrolment-tokens"], (query) =>
    unwrap(api.GET("/api/v1/enrolment-tokens", { params: { query } })),
  );
  return (
    <Section
      title="Enrolment tokens"
      about="A new host uses such a token to get its own credential."
      actions={<AddHostButton />}
    >
      <PagedList
        list={list}
        empty={<EmptyState title="No enrolment token yet">Choose “Add host” to create one.</EmptyState>}
      >
        {(tokens) => (
          <DataTable
            label="Enrolment tokens"
            rows={tokens}
            columns={{
              Name: (token) => <strong>{token.name}</strong>,
              Landscape: (token) => token.landscape,
              "Hosts enrolled": (token) => token.hosts_enrolled,
              "Created by": (token) => token.created_by,
              State: (token) => <TokenState token={token} />,
              Action: (token) =>
                isLive(token) && (
                  <ConfirmButton label="Revoke" title={`Revoke ${token.name}?`} run={() => revoke(token.id)}>
                    No more hosts can enrol with it. Enrolled hosts keep reporting.
                  </ConfirmButton>
                ),
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}
