import { Autocomplete, Group } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { useLandscapes } from "@/shared/api/landscapes";
import { useHasRole, useLandscapesAs } from "@/shared/api/session";
import type { System } from "@/shared/api/types";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { Notice } from "@/shared/ui/notice";
import { changeHost } from "./api";

type Props = { host: { id: number; name: string }; from: string };

export function MoveHostButton({ host, from }: Props) {
  const own = useLandscapesAs("admin");
  if (own && !(own.length > 1 && own.includes(from))) return null;
  const form = (close: () => void) => <MoveForm host={host} from={from} close={close} />;
  return <DialogButton label="Move host" size="xs" title={`Move ${host.name} to another landscape`} form={form} />;
}

function MoveForm({ host, from, close }: Props & { close: () => void }) {
  const [landscape, setLandscape] = useState("");
  const own = useLandscapesAs("admin");
  const every = useLandscapes().data?.items.map((each) => each.name);
  const others = (own ?? every)?.filter((each) => each !== from);
  const isElsewhere = !["", from.toLowerCase()].includes(landscape.trim().toLowerCase());
  return (
    <DialogForm submit="Move" close={close} disabled={!isElsewhere} run={() => changeHost(host.id, { landscape })}>
      <div>
        It leaves its systems in the landscape {from}, and keeps its findings and history. Sign-offs do not move. A
        system that is new in the other landscape counts as production until you edit it.
      </div>
      <Autocomplete
        label="Landscape"
        description={!own && "A new name creates a landscape."}
        data={others}
        maxLength={100}
        openOnFocus={false}
        data-autofocus
        value={landscape}
        onChange={setLandscape}
      />
    </DialogForm>
  );
}

/** The hosts that count for a system, but look like a copy that kept its SID. */
export function CopyNotices({ system }: { system: System }) {
  const isAdmin = useHasRole("admin");
  return system.conflicts.map(({ host, other, reason }) => (
    <Notice key={host.id} tone="warning" title="This may be two systems with one SID.">
      <Link to={`/hosts/${host.id}`}>{host.name}</Link> looks like a system copy when compared with{" "}
      <Link to={`/hosts/${other.id}`}>{other.name}</Link>. {reason} Its findings count for {system.sid} until an
      administrator moves it to another landscape.
      {isAdmin && (
        <Group gap="xs" mt={6}>
          <MoveHostButton host={host} from={system.landscape} />
          <DialogButton
            label="It is not a copy"
            title={`${host.name} belongs to ${system.sid}`}
            form={(close) => (
              <DialogForm submit="Confirm" close={close} run={() => changeHost(host.id, { is_no_copy: true })}>
                <div>
                  Confirm this for a replica or another host of this system. The host stays, and this notice disappears.
                </div>
              </DialogForm>
            )}
          />
        </Group>
      )}
    </Notice>
  ));
}
