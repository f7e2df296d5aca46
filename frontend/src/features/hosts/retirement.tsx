import { Button, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { useHasRole } from "@/shared/api/session";
import type { Host } from "@/shared/api/types";
import { useAction } from "@/shared/api/use-action";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Time } from "@/shared/ui/time";
import { restoreHost, retireHost } from "./api";

export function RetirementButton({ host }: { host: Host }) {
  const restore = useAction(() => restoreHost(host.id));
  if (!useHasRole("operator")) return null;
  if (!host.retired_at) {
    const form = (close: () => void) => <RetireForm host={host} close={close} />;
    return <DialogButton label="Retire host" size="xs" title={`Retire ${host.name}`} form={form} />;
  }
  return (
    <Group gap="xs">
      <ErrorNotice error={restore.error} />
      <Button variant="default" size="xs" loading={restore.isPending} onClick={() => restore.mutate()}>
        Restore host
      </Button>
    </Group>
  );
}

function RetireForm({ host, close }: { host: Host; close: () => void }) {
  const [reason, setReason] = useState("");
  return (
    <DialogForm submit="Retire" danger close={close} run={() => retireHost(host.id, reason)}>
      <div>
        It is removed from its systems and from all lists, and its open findings are withdrawn. Its history stays. A new
        report restores it, so stop its agent or its VM first.
      </div>
      <TextInput
        label="Reason (optional)"
        maxLength={200}
        data-autofocus
        value={reason}
        onChange={(event) => setReason(event.currentTarget.value)}
      />
    </DialogForm>
  );
}

export function RetiredNotice({ host }: { host: Host }) {
  if (!host.retired_at) return null;
  return (
    <Notice tone="stale" title="This host is retired.">
      It has not been checked since <Time at={host.retired_at} />, so it may have problems that are not shown.
    </Notice>
  );
}
