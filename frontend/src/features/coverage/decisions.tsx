import { Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { useHasRole } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { decide, type EstateVm, type VmState } from "./api";

type Decision = Omit<Schemas["VmDecisionIn"], "vm_ids">;
type Props = { state: VmState; vms: EstateVm[]; onDone?: (outcome: Schemas["VmDecisionOut"]) => void };
type FormProps = { run: (decision: Decision) => Promise<unknown>; close: () => void };

/** What an operator can say of VMs that send no reports. */
export function Decisions({ state, vms, onDone }: Props) {
  if (!useHasRole("operator")) return null;
  const run = (decision: Decision) => decide({ vm_ids: vms.map((vm) => vm.id), ...decision }).then(onDone);
  const subject = vms.length === 1 ? vms[0]?.name : plural(vms.length, "VM");
  const adopt = state === "discovered" ? "Correct SID" : "Adopt";
  const confirm = (label: string, decision: Decision["decision"], text: string) => (
    <DialogButton
      label={label}
      title={`${label}: ${subject}`}
      disabled={vms.length === 0}
      form={(close) => (
        <DialogForm submit={label} close={close} run={() => run({ decision })}>
          <div>{text}</div>
        </DialogForm>
      )}
    />
  );
  return (
    <Group gap="xs">
      <DialogButton
        label={adopt}
        title={`${adopt}: ${subject}`}
        disabled={vms.length === 0}
        form={(close) => <AdoptForm run={run} close={close} />}
      />
      {state !== "ignored" &&
        confirm(
          "Ignore",
          "ignore",
          "An ignored VM is not checked. If it is a host, the host is retired and its findings are withdrawn. Its history stays.",
        )}
      {state === "ignored" && confirm("Stop ignoring", "reset", "A VM that shows a sign of SAP becomes a host again.")}
      {state === "discovered" &&
        vms.some((vm) => vm.given_sid !== null) &&
        confirm("Undo the correction", "reset", "The SID comes from the VM's tags and names again, if they show one.")}
    </Group>
  );
}

function AdoptForm({ run, close }: FormProps) {
  const [sid, setSid] = useState("");
  const [landscape, setLandscape] = useState("");
  return (
    <DialogForm
      submit="Save"
      close={close}
      run={() => run({ decision: "adopt", sid: sid || null, landscape: landscape || null })}
    >
      <TextInput
        label="SID"
        description="It overrides tags and names until the host's first report shows what runs on it. Leave it empty if you do not know it."
        maxLength={3}
        value={sid}
        onChange={(event) => setSid(event.currentTarget.value.toUpperCase())}
        data-autofocus
      />
      {useHasRole("admin") && (
        <TextInput
          label="Landscape"
          description="Leave it empty to follow the tags. The environment is set on the system's page."
          maxLength={100}
          value={landscape}
          onChange={(event) => setLandscape(event.currentTarget.value)}
        />
      )}
    </DialogForm>
  );
}
