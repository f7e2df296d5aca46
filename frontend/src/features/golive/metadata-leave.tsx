import { Group } from "@mantine/core";
import { useState } from "react";
import { useHasRole } from "@/shared/api/session";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { type Checklist, plan } from "./api";

export function MetadataLeave({ checklist }: { checklist: Checklist }) {
  const isAdmin = useHasRole("admin");
  const allowed = checklist.metadata_allowed;
  return (
    <Group gap="xs" style={{ rowGap: 0 }}>
      {allowed ? (
        <strong>An administrator accepts it instead of Azure's data</strong>
      ) : (
        `Not accepted instead of Azure's data${isAdmin ? "" : ", unless an administrator allows it"}`
      )}
      {isAdmin && (
        <DialogButton
          label={allowed ? "Require Azure" : "Allow metadata"}
          title={`Who confirms the cache settings of ${checklist.system.sid}?`}
          size="compact-xs"
          form={(close) => <Form checklist={checklist} close={close} />}
        />
      )}
    </Group>
  );
}

function Form({ checklist, close }: { checklist: Checklist; close: () => void }) {
  const [allow] = useState(!checklist.metadata_allowed);
  return (
    <DialogForm
      submit={allow ? "Allow metadata" : "Require Azure"}
      close={close}
      run={() => plan(checklist.system.id, { allow_metadata: allow })}
    >
      <div>
        {allow
          ? "The VM's own metadata, or az vm show in a capture, is then accepted instead of data from Azure Resource Manager. It comes only from the host, and can be out of date. The signed record says that it was allowed."
          : "The cache settings then count as missing evidence until Azure Resource Manager confirms them."}
      </div>
    </DialogForm>
  );
}
