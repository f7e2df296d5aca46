import { Group, NumberInput } from "@mantine/core";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { useHasRole } from "@/shared/api/session";
import type { HostDetail, Schemas } from "@/shared/api/types";
import { declaredFacts } from "@/shared/lib/declared";
import { STORE_KINDS } from "@/shared/lib/labels";
import { Choice } from "@/shared/ui/choice";
import { ConfirmButton, DialogButton, DialogForm } from "@/shared/ui/dialog";
import { Hint } from "@/shared/ui/page";
import { Said } from "@/shared/ui/said";

const WHOLE_NUMBER = {
  min: 1,
  allowDecimal: false,
  allowNegative: false,
  hideControls: true,
  clampBehavior: "none",
} as const;

const save = (host_id: number, body: Schemas["DeclarationIn"]) =>
  unwrap(api.PUT("/api/v1/hosts/{host_id}/declarations", { params: { path: { host_id } }, body }));

const remove = (declaration_id: number) =>
  unwrap(api.DELETE("/api/v1/declarations/{declaration_id}", { params: { path: { declaration_id } } }));

type Volume = Required<Schemas["VolumeView"]>;
type Props = { host: HostDetail; volume: Volume };

export function DeclareButton({ host, volume }: Props) {
  if (!useHasRole("operator")) {
    return !volume.declared && <Hint>An operator can declare the kind and the speed of this storage.</Hint>;
  }
  return (
    <DialogButton
      label={volume.declared ? "Change declaration" : "Declare storage"}
      title={`Declare the storage of ${volume.key}`}
      size="compact-xs"
      form={(close) => <DeclarationForm host={host} volume={volume} close={close} />}
    />
  );
}

function DeclarationForm({ host, volume, close }: Props & { close: () => void }) {
  const earlier = host.declarations.find((each) => each.volume === volume.key);
  const [kind, setKind] = useState(earlier?.kind ?? (volume.shares.length ? "nfs" : "iscsi"));
  const [mbps, setMbps] = useState<number | string>(earlier?.mbps ?? "");
  const [iops, setIops] = useState<number | string>(earlier?.iops ?? "");
  const figure = (value: number | string) => (value === "" ? null : Number(value));
  return (
    <DialogForm
      submit="Save declaration"
      close={close}
      run={() => save(host.id, { volume: volume.key, kind, mbps: figure(mbps), iops: figure(iops) })}
    >
      <Hint>
        Diskscape cannot verify these values, and uses them to check {host.name}. The declaration is shown with your
        name and goes into the audit log.
      </Hint>
      <Choice label="Kind" choices={STORE_KINDS} value={kind} onChange={setKind} data-autofocus />
      <NumberInput
        {...WHOLE_NUMBER}
        label="Throughput in MB/s"
        description="For reads and writes together. Without it, HANA data and log volumes cannot be OK."
        value={mbps}
        onChange={setMbps}
      />
      <NumberInput
        {...WHOLE_NUMBER}
        label="IOPS"
        description="Leave it empty if there is no limit, or you do not know it."
        value={iops}
        onChange={setIops}
      />
    </DialogForm>
  );
}

export function DeclarationList({ host, volumes }: { host: HostDetail; volumes: Volume[] }) {
  const isOperator = useHasRole("operator");
  const applies = (key: string) => volumes.some((volume) => volume.key === key && volume.can_be_declared);
  return host.declarations.map((each) => (
    <Group key={each.id} gap="xs" justify="space-between">
      <Hint>
        <strong>{each.volume}</strong> is declared as {declaredFacts(each)} by{" "}
        <Said by={each.made_by} at={each.made_at} />
        {!applies(each.volume) && ". That has no effect now: the volume is gone, or is on storage that Azure reports."}
      </Hint>
      {isOperator && (
        <ConfirmButton
          label="Remove declaration"
          title={`Remove the declaration for ${each.volume}?`}
          run={() => remove(each.id)}
        >
          The host is checked again without it, so its status may become unknown.
        </ConfirmButton>
      )}
    </Group>
  ));
}
