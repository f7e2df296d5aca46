import { Checkbox, Group, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useHasRole } from "@/shared/api/session";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { addRun, type VolumeRef } from "./api";
import { OutputField } from "./output-field";
import { type Picked, VolumePicker, whole } from "./volume-picker";
import { volumePath } from "./wording";

// A refusal begins with the field that it is about.
const CONFIRMATION = "is_of_this_volume: ";

export function AddRunButton({ volume }: { volume?: VolumeRef }) {
  if (!useHasRole("operator")) return null;
  return <DialogButton label="Add a run" title="Add a run" form={(close) => <Form start={volume} close={close} />} />;
}

function Form({ start, close }: { start?: VolumeRef; close: () => void }) {
  const navigate = useNavigate();
  const [picked, setPicked] = useState<Picked>(start ?? {});
  const [text, setText] = useState("");
  const [job, setJob] = useState("");
  const [time, setTime] = useState("");
  const [isDoubted, setDoubted] = useState(false);
  const [confirmed, setConfirmed] = useState<string>();
  const volume = whole(picked);
  // A confirmation holds for this output on this volume alone.
  const claim = JSON.stringify([volume, text, job]);

  async function store() {
    if (!volume) return;
    const ran_at = time ? new Date(time).toISOString() : null;
    const run = { ...volume, text, job, ran_at, is_of_this_volume: confirmed === claim };
    const [first, second] = await addRun(run).catch((error: Error) => {
      setDoubted(error.message.startsWith(CONFIRMATION));
      error.message = error.message.replace(CONFIRMATION, "");
      throw error;
    });
    await navigate(first && !second ? `/benchmarks/${first.id}` : volumePath(volume));
  }

  return (
    <DialogForm submit="Store and explain" run={store} close={close} disabled={!volume || !text.trim()}>
      <Group grow align="start" gap="xs">
        <VolumePicker value={picked} onChange={setPicked} />
      </Group>
      <OutputField value={text} onChange={setText} />
      <Textarea label="Job file (optional)" rows={2} value={job} onChange={(event) => setJob(event.target.value)} />
      <TextInput
        type="datetime-local"
        label="When it ran (optional)"
        description="Diskscape uses the disk layout of that time. The default is the time in the output (as UTC for fio's text)."
        max="2999-12-31T23:59"
        value={time}
        onChange={(event) => setTime(event.currentTarget.value)}
      />
      {isDoubted && (
        <Checkbox
          label="I confirm that it ran on this volume"
          checked={confirmed === claim}
          onChange={(event) => setConfirmed(event.currentTarget.checked ? claim : undefined)}
        />
      )}
    </DialogForm>
  );
}
