import { Radio, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useHasRole } from "@/shared/api/session";
import type { System } from "@/shared/api/types";
import { ENVIRONMENTS } from "@/shared/lib/labels";
import { Choice } from "@/shared/ui/choice";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { findSystemId, updateSystem } from "./api";

export function EditSystemButton({ system, label = "Edit system" }: { system: System; label?: string }) {
  if (!useHasRole("operator")) return null;
  return (
    <DialogButton
      label={label}
      title={`Edit ${system.sid}`}
      size="xs"
      form={(close) => <SystemForm system={system} close={close} />}
    />
  );
}

function SystemForm({ system, close }: { system: System; close: () => void }) {
  const isAdmin = useHasRole("admin");
  const [description, setDescription] = useInputState(system.description);
  const [environment, setEnvironment] = useState(system.environment);
  const [place, setPlace] = useState(system.application_only ? "none" : system.database_system ? "other" : "own");
  const [databaseSid, setDatabaseSid] = useInputState(system.database_system?.sid ?? "");

  const [opened] = useState({ description, environment, place, databaseSid });

  // Only what was changed here is sent, so that another person's change meanwhile stays.
  const save = async () =>
    updateSystem(system.id, {
      description: description === opened.description ? undefined : description,
      environment: environment === opened.environment ? undefined : environment,
      ...((place !== opened.place || databaseSid !== opened.databaseSid) && {
        application_only: place === "none",
        database_system_id: place === "other" ? await findSystemId(databaseSid, system.landscape) : null,
      }),
    });

  return (
    <DialogForm submit="Save" close={close} run={save}>
      <TextInput label="Description" maxLength={200} data-autofocus value={description} onChange={setDescription} />
      <Choice
        label="Environment"
        description="It changes severities, so only an administrator can set it."
        disabled={!isAdmin}
        choices={ENVIRONMENTS}
        value={environment}
        onChange={setEnvironment}
      />
      <Radio.Group label="Its database" value={place} onChange={setPlace}>
        <Stack gap="xs" mt={6}>
          <Radio value="own" label="Runs under this SID" />
          <Radio
            value="other"
            label="Is a separate system"
            description="That system's hosts and findings then count here too."
          />
          <Radio
            value="none"
            label="None: application only"
            description="The system can then be OK without a database volume."
          />
        </Stack>
      </Radio.Group>
      {place === "other" && (
        <TextInput
          label="SID of the database system"
          pattern="[A-Za-z][A-Za-z0-9]{2}"
          maxLength={3}
          required
          value={databaseSid}
          onChange={setDatabaseSid}
        />
      )}
    </DialogForm>
  );
}
