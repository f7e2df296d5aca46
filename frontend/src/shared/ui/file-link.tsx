import { Button, type ButtonProps } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";

/** Downloads a file that the API makes. `path` is below /api/v1. */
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
