import { Group, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { useLandscapesAs, useMe } from "@/shared/api/session";
import type { Schemas, UserRole } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { USER_ROLES } from "@/shared/lib/labels";
import { Choice } from "@/shared/ui/choice";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton, DialogButton, DialogForm } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { accessLabel, isChosen, LandscapeAccess } from "@/shared/ui/landscape-access";
import { Hint, Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Secret } from "@/shared/ui/secret";
import { Time } from "@/shared/ui/time";
import { isLive, TokenState } from "@/shared/ui/token-state";

const revoke = (token_id: number) =>
  unwrap(api.DELETE("/api/v1/tokens/{token_id}", { params: { path: { token_id } } }));

const showSecret = ({ secret }: Schemas["TokenWithSecret"]) => (
  <Secret label="Send it as “Authorization: Bearer TOKEN”">{secret}</Secret>
);

export function ApiTokens() {
  const list = usePaged(["tokens"], (query) => unwrap(api.GET("/api/v1/tokens", { params: { query } })));
  return (
    <Section
      title="API tokens"
      about="Scripts use tokens. A token acts as its owner, and never has more than the owner's current role and landscapes."
      actions={
        <DialogButton
          label="New token"
          title="New API token"
          variant="filled"
          size="sm"
          form={(close) => <NewTokenForm close={close} />}
        />
      }
    >
      <PagedList
        list={list}
        empty={<EmptyState title="No API token yet">Create one when a script needs to call the API.</EmptyState>}
      >
        {(tokens) => (
          <DataTable
            label="API tokens"
            rows={tokens}
            columns={{
              Id: (token) => token.id,
              Name: (token) => <strong>{token.name}</strong>,
              Role: (token) => USER_ROLES[token.role],
              Landscapes: ({ landscapes, owner }) =>
                !landscapes && owner?.landscapes ? "Those of its owner" : accessLabel(landscapes),
              Owner: ({ owner }) =>
                owner
                  ? `${owner.username}${!owner.active ? " (deactivated)" : owner.role_withdrawn_at ? " (has no role)" : ""}`
                  : "None (command line)",
              Created: (token) => <Time at={token.created_at} />,
              State: (token) => <ApiTokenState token={token} />,
              Actions: (token) => <TokenActions token={token} />,
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}

function ApiTokenState({ token }: { token: Schemas["TokenOut"] }) {
  const { pauses_at, expires_at, made_with_id } = token;
  const live = isLive(token);
  const pause =
    live && pauses_at && !(expires_at && Date.parse(expires_at) <= Date.parse(pauses_at)) ? pauses_at : null;
  if (pause && Date.parse(pause) <= Date.now()) return "Paused until its owner signs in again";
  return (
    <>
      <TokenState token={token} />
      {token.rotated_at && " (rotated)"}
      {live && made_with_id && <Hint>Made with token {made_with_id}, and revoked with it</Hint>}
      {pause && (
        <Hint>
          Its owner must sign in by <Time at={pause} />
        </Hint>
      )}
    </>
  );
}

function TokenActions({ token }: { token: Schemas["TokenOut"] }) {
  const me = useMe().data;
  const mayRotate = !token.revoked_at && (!token.owner || token.owner.id === me?.id);
  return (
    <Group gap={6} wrap="nowrap">
      {/* Hidden rather than removed, or its dialog would close on the new secret. */}
      {mayRotate && (
        <DialogButton
          label="Rotate"
          title={`Rotate ${token.name}`}
          size="compact-xs"
          display={token.rotated_at ? "none" : undefined}
          form={(close) => <RotationForm id={token.id} close={close} />}
        />
      )}
      {isLive(token) && (
        <ConfirmButton label="Revoke" title={`Revoke ${token.name}?`} run={() => revoke(token.id)}>
          Anything that uses this token, or a token that was made with it, loses access at once. This cannot be undone.
        </ConfirmButton>
      )}
    </Group>
  );
}

function RotationForm({ id, close }: { id: number; close: () => void }) {
  const [hours, setHours] = useInputState("24");
  const request = { params: { path: { token_id: id } }, body: { overlap_hours: Number(hours) } };
  return (
    <DialogForm
      submit="Rotate token"
      close={close}
      run={() => unwrap(api.POST("/api/v1/tokens/{token_id}/rotation", request))}
      result={showSecret}
    >
      <div>
        This makes a new token with the same name, role, landscapes and lifetime. Tokens made with the old one expire
        with it.
      </div>
      <TextInput
        label="Hours until the old token expires"
        description="This gives you time to replace it"
        type="number"
        min={0}
        max={720}
        required
        data-autofocus
        value={hours}
        onChange={setHours}
      />
    </DialogForm>
  );
}

function NewTokenForm({ close }: { close: () => void }) {
  const [name, setName] = useInputState("");
  const [role, setRole] = useState<UserRole>("viewer");
  const [days, setDays] = useInputState("90");
  const [landscapes, setLandscapes] = useState(useLandscapesAs("admin"));
  const body = { name, role, landscapes, expires_in_days: days ? Number(days) : null };
  return (
    <DialogForm
      submit="Create token"
      disabled={!isChosen(landscapes)}
      close={close}
      run={() => unwrap(api.POST("/api/v1/tokens", { body }))}
      result={showSecret}
    >
      <TextInput
        label="Name"
        description="What will use it"
        maxLength={100}
        required
        data-autofocus
        value={name}
        onChange={setName}
      />
      <Choice label="Role" choices={USER_ROLES} value={role} onChange={setRole} />
      <LandscapeAccess value={landscapes} onChange={setLandscapes} />
      <TextInput
        label="Days until it expires"
        description="Leave empty for never"
        type="number"
        min={1}
        max={3650}
        value={days}
        onChange={setDays}
      />
    </DialogForm>
  );
}
