import { Button } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";

/** Saves text that the page already holds as a file. */
export function saveText(text: string, fileName: string) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  // Some browsers read the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function DownloadButton({ text, fileName, label }: { text: string; fileName: string; label: string }) {
  const download = () => saveText(text, fileName);
  return (
    <Button size="compact-xs" variant="default" leftSection={<IconDownload size={14} />} onClick={download}>
      {label}
    </Button>
  );
}
