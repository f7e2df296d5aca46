import { Group } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useRef } from "react";
import { DownloadButton } from "@/shared/ui/download-button";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { TextButton } from "@/shared/ui/text-button";
import { useReading } from "./api";
import { refusedLine } from "./draft";
import classes from "./policy.module.css";

type Props = { text: string; isDraft: boolean; readOnly: boolean; onChange: (text: string) => void };

export function FileEditor({ text, isDraft, readOnly, onChange }: Props) {
  const area = useRef<HTMLTextAreaElement>(null);
  const [settled] = useDebouncedValue(text, 500);
  const { error } = useReading(isDraft ? { text: settled } : null);
  const refused = error && refusedLine(text, error.message);
  const numbers = text.split("\n").map((_, index) => index + 1);

  function goToLine() {
    if (!refused) return;
    area.current?.setSelectionRange(refused.start, refused.end);
    area.current?.focus();
  }

  return (
    <>
      <Group justify="space-between">
        <Hint>
          The whole policy, in TOML. <code>diskscape check --policy FILE</code> takes the same file.
        </Hint>
        {isDraft && <DownloadButton text={text} fileName="diskscape-policy-draft.toml" label="Download the draft" />}
      </Group>
      <div className={classes.file}>
        <pre aria-hidden>{numbers.join("\n")}</pre>
        <textarea
          ref={area}
          aria-label="Policy file"
          aria-invalid={!!error}
          rows={numbers.length + 1}
          wrap="off"
          spellCheck={false}
          readOnly={readOnly}
          value={text}
          onChange={(event) => onChange(event.currentTarget.value)}
        />
      </div>
      {error && (
        <div className={classes.refusal}>
          <Notice tone="critical" role="alert">
            {error.message} {refused && <TextButton onClick={goToLine}>Go to line {refused.number}</TextButton>}
          </Notice>
        </div>
      )}
    </>
  );
}
