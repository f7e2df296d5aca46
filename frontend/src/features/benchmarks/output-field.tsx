import { Button, FileButton, Textarea } from "@mantine/core";
import { useState } from "react";
import { readText } from "@/shared/lib/read-text";

const LONGEST = 1_000_000;

export function OutputField({ value, onChange }: { value: string; onChange: (text: string) => void }) {
  const [error, setError] = useState<string | null>(null);

  async function read(file: File | null) {
    if (!file) return;
    setError(file.size > LONGEST ? `${file.name} is larger than the limit of 1 MB.` : null);
    if (file.size <= LONGEST) await readText(file).then(onChange, (cause: Error) => setError(cause.message));
  }

  return (
    <div>
      <Textarea
        label="Output of fio or dd"
        description="Text or JSON. Include the command line if you can: it tells whether the page cache was used."
        rows={8}
        wrap="off"
        spellCheck={false}
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } }}
        error={error}
        value={value}
        onChange={(event) => {
          setError(null);
          onChange(event.currentTarget.value);
        }}
      />
      <FileButton onChange={read}>
        {(props) => (
          <Button {...props} variant="default" size="compact-xs" mt={6}>
            Read it from a file
          </Button>
        )}
      </FileButton>
    </div>
  );
}
