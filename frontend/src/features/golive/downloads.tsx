import { Group } from "@mantine/core";
import { FileLink } from "@/shared/ui/file-link";
import type { Checklist } from "./api";
import { signoffInForce } from "./steps";

export function Downloads({ checklist }: { checklist: Checklist }) {
  const signoff = signoffInForce(checklist);
  return (
    <Group gap={6}>
      {signoff?.digest !== checklist.digest && (
        <FileLink path={`/systems/${checklist.system.id}/checklist.pdf`}>Draft PDF</FileLink>
      )}
      {signoff && (
        <>
          <FileLink path={`/signoffs/${signoff.id}/record.pdf`}>Signed PDF</FileLink>
          <FileLink path={`/signoffs/${signoff.id}/record.json`}>Signed JSON</FileLink>
        </>
      )}
    </Group>
  );
}
