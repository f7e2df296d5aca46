import { Button } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { useState } from "react";
import { copyText } from "@/shared/lib/clipboard";

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState<boolean | null>(null);
  const reset = useTimeout(() => setCopied(null), 2_500);

  async function copy() {
    reset.clear();
    setCopied(await copyText(text));
    reset.start();
  }

  return (
    <Button
      size="compact-xs"
      variant="default"
      leftSection={copied ? <IconCheck size={14} /> : <IconCopy size={14} />}
      onClick={copy}
      aria-live="polite"
    >
      {copied === null ? label : copied ? "Copied" : "Not copied: select the text instead"}
    </Button>
  );
}
