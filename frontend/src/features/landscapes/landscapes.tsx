import { Group, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { useLandscapes } from "@/shared/api/landscapes";
import type { Schemas } from "@/shared/api/types";
import { DataTable } from "@/shared/ui/data-table";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { Loaded } from "@/shared/ui/loaded";
import { Section } from "@/shared/ui/page";
import { MergeForm } from "./merge-form";

type Landscape = Schemas["NamedLandscapeOut"];

const create = (name: string) => unwrap(api.POST("/api/v1/landscapes", { body: { name } }));

const rename = (landscape_id: number, name: string) =>
  unwrap(api.PATCH("/api/v1/landscapes/{landscape_id}", { params: { path: { landscape_id } }, body: { name } }));

export function Landscapes() {
  return (
    <Section
      title="Landscapes"
      about="A landscape groups the systems of one team, region or customer. Users, tokens and alert recipients can be limited to landscapes. To move a host, open its page."
      actions={
        <DialogButton
          label="Add landscape"
          title="Add a landscape"
          variant="filled"
          size="sm"
          form={(close) => <NameForm submit="Create landscape" run={create} close={close} />}
        />
      }
    >
      <Loaded query={useLandscapes()}>
        {({ items }) =>
          items.length ? (
            <DataTable
              label="Landscapes"
              rows={items}
              columns={{
                Name: (each) => <strong>{each.name}</strong>,
                Systems: ({ name, systems }) =>
                  systems ? <Link to={`/?${new URLSearchParams({ landscape: name })}`}>{systems}</Link> : 0,
                Hosts: (each) => each.hosts,
                "Former names": (each) => each.former_names.join(", ") || "–",
                Actions: (each) => <Actions landscape={each} others={items.filter((other) => other !== each)} />,
              }}
            />
          ) : (
            <EmptyState title="No landscape yet">Adding the first host creates one.</EmptyState>
          )
        }
      </Loaded>
    </Section>
  );
}

function Actions({ landscape, others }: { landscape: Landscape; others: Landscape[] }) {
  return (
    <Group gap={6} wrap="nowrap">
      <DialogButton
        label="Rename"
        title={`Rename ${landscape.name}`}
        size="compact-xs"
        form={(close) => (
          <NameForm submit="Rename" initial={landscape.name} run={(name) => rename(landscape.id, name)} close={close}>
            The policy, roles, recipients and sign-offs follow the new name. Azure tags, settings and scripts that have
            the old name still find this landscape.
          </NameForm>
        )}
      />
      {others.length > 0 && (
        <DialogButton
          label="Merge"
          title={`Merge ${landscape.name} into another landscape`}
          size="compact-xs"
          form={(close) => <MergeForm source={landscape} others={others} close={close} />}
        />
      )}
    </Group>
  );
}

type NameProps = {
  submit: string;
  initial?: string;
  run: (name: string) => Promise<unknown>;
  close: () => void;
  children?: ReactNode;
};

function NameForm({ submit, initial = "", run, close, children }: NameProps) {
  const [name, setName] = useInputState(initial);
  return (
    <DialogForm submit={submit} close={close} run={() => run(name)} disabled={name.trim() === initial}>
      {children && <div>{children}</div>}
      <TextInput label="Name" maxLength={100} required data-autofocus value={name} onChange={setName} />
    </DialogForm>
  );
}
