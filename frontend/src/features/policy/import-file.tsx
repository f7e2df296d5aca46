import { FileInput } from "@mantine/core";
import { useState } from "react";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { readPolicy } from "./api";

const MOST_BYTES = 1 << 20;

type Props = { hasDraft: boolean; load: (text: string) => void };

export function ImportFileButton(props: Props) {
  return (
    <DialogButton
      label="Import a file"
      title="Import a policy file"
      form={(close) => <ImportForm {...props} close={close} />}
    />
  );
}

function ImportForm({ hasDraft, load, close }: Props & { close: () => void }) {
  const [file, setFile] = useState<File | null>(null);

  // A file that is refused leaves the draft as it is.
  async function run() {
    if (file) load((await readPolicy({ text: await textOf(file) })).text);
  }

  return (
    <DialogForm submit="Load as draft" close={close} disabled={!file} run={run}>
      <Hint>The file becomes your draft. Nothing changes until you have previewed and saved it.</Hint>
      <FileInput label="TOML file" placeholder="Choose a file" value={file} onChange={setFile} />
      {hasDraft && <Notice tone="warning">It replaces the draft that you have not saved.</Notice>}
    </DialogForm>
  );
}

async function textOf(file: File) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is too large to be a policy file.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  // Windows PowerShell writes UTF-16, which starts with one of these bytes.
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
