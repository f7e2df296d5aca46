import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Age, Time } from "@/shared/ui/time";

type Props = { credential: Schemas["AgentCredentialOut"] };

export function AgentCredentials() {
  const q = useUrlState().get("q");
  const list = usePaged(["agent-credentials", q], (range) =>
    unwrap(api.GET("/api/v1/agent-credentials", { params: { query: { ...range, q } } })),
  );
  const none = <EmptyState title="No agent yet">Each host gets a credential when it enrols.</EmptyState>;
  return (
    <Section
      title="Agent credentials"
      about="A credential lets one machine send its own reports. It gives no read access."
      actions={<SearchFilter label="Search by host" />}
    >
      <PagedList list={list} empty={q ? <NoMatch what="credential" filters={{ q }} /> : none}>
        {(credentials) => (
          <DataTable
            label="Agent credentials"
            rows={credentials}
            columns={{
              Host: ({ host }) => (
                <Anchor component={Link} to={`/hosts/${host.id}`} inherit fw={600}>
                  {host.name}
                </Anchor>
              ),
              Landscape: ({ host }) => host.landscape,
              Enrolled: (credential) => <Time at={credential.created_at} />,
              "Last contact": ({ host }) => <Age at={host.heard_at} />,
              State: (credential) => <State credential={credential} />,
              Action: (credential) => !credential.revoked_at && <RevokeButton credential={credential} />,
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}

function State({ credential: { revoked_at, revoked_by, shared_with } }: Props) {
  if (!revoked_at) return shared_with.length ? `Valid, shared with ${shared_with.join(", ")}` : "Valid";
  return (
    <>
      {revoked_by ? `Revoked by ${revoked_by},` : "Replaced"} <Time at={revoked_at} />
    </>
  );
}

function RevokeButton({ credential: { id, host, shared_with } }: Props) {
  const params = { path: { credential_id: id } };
  return (
    <ConfirmButton
      label="Revoke"
      title={`Revoke the credential of ${host.name}?`}
      run={() => unwrap(api.DELETE("/api/v1/agent-credentials/{credential_id}", { params }))}
    >
      Its reports are refused at once, and the host soon shows as silent. To bring it back, enrol it again and accept it
      as a replacement.{" "}
      {shared_with.length > 0 && (
        <strong>The same applies to {shared_with.join(", ")}, since a clone has the same secret.</strong>
      )}
    </ConfirmButton>
  );
}
