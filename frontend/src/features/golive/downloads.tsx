import { Button, type ButtonProps, Group } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { Checklist } from "./api";
import { signoffInForce } from "./steps";

export function FileLink({ path, ...button }: ButtonProps & { path: string }) {
  return (
    <Button
      component="a"
      href={`/api/v1${path}`}
      download
      variant="default"
      size="xs"
      leftSection={<IconDownload size={14} />}
      {...button}
    />
  );
}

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
