import { Checkbox, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { useHasRole } from "@/shared/api/session";
import type { Host, HostDetail, Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { DATABASES } from "@/shared/lib/labels";
import { Choice } from "@/shared/ui/choice";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { Hint } from "@/shared/ui/page";
import { CORRECTED_ROLES } from "./roles";

const SID_FIELD = {
  label: "SID",
  pattern: "[A-Za-z][A-Za-z0-9]{2}",
  title: "Three letters or digits, such as PRD",
  maxLength: 3,
  "data-autofocus": true,
};

const save = (host_id: number, body: Schemas["CorrectionIn"]) =>
  unwrap(api.PUT("/api/v1/hosts/{host_id}/corrections", { params: { path: { host_id } }, body }));

type MountProps = { host: HostDetail; volume: Required<Schemas["VolumeView"]> };

export function CorrectMountButton({ host, volume }: MountProps) {
  const isGuess = volume.suspected || host.topology?.has_guest === false;
  if (!useHasRole("operator")) {
    return (
      <Hint>
        {isGuess
          ? "Its role is a guess. An operator can confirm or correct it."
          : "If the SID or the role is wrong, an operator can correct it."}
      </Hint>
    );
  }
  return (
    <DialogButton
      label={isGuess ? "Confirm or correct the role" : "Correct SID or role"}
      title={isGuess ? `Role of ${volume.key}` : `Correct ${volume.key}`}
      size="compact-xs"
      mr="auto"
      form={(close) => <MountForm host={host} volume={volume} close={close} />}
    />
  );
}

function MountForm({ host, volume, close }: MountProps & { close: () => void }) {
  // A volume that only Azure has seen is confirmed disk by disk, since its disks may not belong together.
  const disks = host.topology?.has_guest === false ? volume.disks : null;
  const [luns, setLuns] = useState(disks?.map((disk) => String(disk.lun)) ?? []);
  const earlier = disks ? undefined : host.corrections.find((correction) => correction.mount === volume.key);
  const [sid, setSid] = useInputState(earlier?.sid ?? "");
  const shown = volume.roles.includes("data") && volume.roles.includes("log") ? "data-and-log" : volume.role;
  const guess = volume.suspected || disks ? shown : null;
  const [role, setRole] = useState(earlier?.role ?? guess);
  const [database, setDatabase] = useState(earlier?.database ?? null);
  const needsDatabase = role !== null && role !== "sap" && role !== "other";
  const chosenDatabase = database ?? (needsDatabase ? volume.database : null);
  // After a correction, the volume no longer shows what was detected.
  const detected = (value: string | null) => (earlier ? "As detected" : `As detected (${value || "none"})`);
  async function run() {
    const word = { sid: sid || null, role, database: chosenDatabase };
    if (!disks) await save(host.id, { mount: volume.key, ...word });
    for (const lun of luns) await save(host.id, { lun: Number(lun), ...word });
  }
  return (
    <DialogForm
      submit={disks ? "Confirm role" : "Save correction"}
      close={close}
      disabled={disks ? !role || !luns.length : !sid && !role && !database}
      run={run}
    >
      <Hint>The role and the database decide which cache setting is right, so {host.name} is checked again.</Hint>
      {disks && (
        <Checkbox.Group
          label="Disks"
          description="Their findings become certain. This applies until a disk is replaced or the host reports."
          value={luns}
          onChange={setLuns}
        >
          <Stack gap={6} mt={6}>
            {disks.map((disk) => (
              <Checkbox key={disk.key} value={String(disk.lun)} label={joined([`LUN ${disk.lun}`, disk.name])} />
            ))}
          </Stack>
        </Checkbox.Group>
      )}
      <TextInput {...SID_FIELD} placeholder={detected(volume.sids.join(", "))} value={sid} onChange={setSid} />
      <Choice
        label="Role"
        none={detected(shown && CORRECTED_ROLES[shown])}
        choices={CORRECTED_ROLES}
        value={role}
        onChange={setRole}
      />
      <Choice
        label="Database"
        none={detected(volume.database && DATABASES[volume.database])}
        required={needsDatabase}
        choices={DATABASES}
        value={chosenDatabase}
        onChange={setDatabase}
      />
    </DialogForm>
  );
}

export function GiveSidButton({ host }: { host: Host }) {
  if (!useHasRole("operator")) return null;
  return (
    <DialogButton
      label="Assign a SID"
      title={`Assign a SID to ${host.name}`}
      size="compact-xs"
      form={(close) => <SidForm host={host} close={close} />}
    />
  );
}

function SidForm({ host, close }: { host: Host; close: () => void }) {
  const [sid, setSid] = useInputState("");
  return (
    <DialogForm submit="Save" close={close} run={() => save(host.id, { mount: null, sid })}>
      <TextInput
        {...SID_FIELD}
        description="It applies to the host, and to its database volumes that have no SID."
        required
        value={sid}
        onChange={setSid}
      />
    </DialogForm>
  );
}
