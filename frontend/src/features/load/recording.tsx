import { FileInput, NumberInput, Progress, SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { sendFile } from "@/shared/api/send-file";
import { useHasRole } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { Choice } from "@/shared/ui/choice";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { Fold } from "@/shared/ui/fold";
import { Hint } from "@/shared/ui/page";
import { SearchSelect } from "@/shared/ui/search-select";
import { Time } from "@/shared/ui/time";
import { TimeZoneField } from "@/shared/ui/time-zone-field";
import { paramsOf, spanOf } from "./period";

type Stored = Schemas["RecordingOut"];
type Target = { id: number; name: string };

const DATE_ORDERS = { dmy: "Day first (31/12)", mdy: "Month first (12/31)" };

/** Without a host, it asks for one. */
export function RecordingButton({ host }: { host?: Target }) {
  if (!useHasRole("operator")) return null;
  return (
    <DialogButton
      label={host ? "Add a recording" : "Import a load recording"}
      size={host ? "compact-xs" : "xs"}
      title={`Add a load recording${host ? ` of ${host.name}` : ""}`}
      form={(close) => <RecordingForm host={host} close={close} />}
    />
  );
}

function RecordingForm({ host, close }: { host?: Target; close: () => void }) {
  const [hostId, setHostId] = useState(host?.id);
  const [file, setFile] = useState<File | null>(null);
  const [zone, setZone] = useState("UTC");
  const [order, setOrder] = useState<keyof typeof DATE_ORDERS | null>(null);
  const [untimed, setUntimed] = useState({ start: "", interval: "" });
  const [sent, setSent] = useState<number | null>(null);

  async function run() {
    if (!file) return null;
    const query = new URLSearchParams({ name: file.name.slice(0, 200), zone, ...(order && { date_order: order }) });
    if (untimed.start) query.set("start", new Date(untimed.start).toISOString());
    if (untimed.interval) query.set("interval", untimed.interval);
    const path = `/api/v1/hosts/${hostId}/load?${query}`;
    return sendFile<Stored>(path, file, setSent).finally(() => setSent(null));
  }

  function result(stored: Stored | null) {
    if (!stored) return null;
    const search = new URLSearchParams({ tab: "load", ...paramsOf(spanOf(stored)) });
    return (
      <>
        <div>
          The samples from <Time at={stored.since} /> to <Time at={stored.until} /> were added.
        </div>
        {stored.notes.map((note) => (
          <Hint key={note}>{note}</Hint>
        ))}
        <Link to={`/hosts/${hostId}?${search}`} onClick={close}>
          Show this period
        </Link>
      </>
    );
  }

  return (
    <DialogForm submit="Add the recording" run={run} result={result} close={close} disabled={!file || !hostId}>
      <Hint>The text output of iostat, sar -d or sadf -d. Diskscape keeps the figures, but not the file.</Hint>
      {!host && (
        <SearchSelect
          kind="host"
          description="Import the host first if Diskscape does not know it yet"
          onChange={setHostId}
        />
      )}
      <FileInput label="File" placeholder="Choose a file" value={file} onChange={setFile} />
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
        <TimeZoneField
          label="Time zone of the host"
          description="For times that name no zone"
          value={zone}
          onChange={setZone}
        />
        <Choice
          label="Order of dates"
          description="For dates such as 03/04/26"
          choices={DATE_ORDERS}
          none="As the file shows"
          value={order}
          onChange={setOrder}
        />
      </SimpleGrid>
      <Fold summary="The file is from iostat and has no times">
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
          <TextInput
            label="Started at, in your time zone"
            type="datetime-local"
            step={1}
            value={untimed.start}
            onChange={(event) => setUntimed({ ...untimed, start: event.currentTarget.value })}
          />
          <NumberInput
            label="Interval in seconds"
            min={1}
            max={3600}
            allowDecimal={false}
            hideControls
            value={untimed.interval}
            onChange={(interval) => setUntimed({ ...untimed, interval: String(interval) })}
          />
        </SimpleGrid>
      </Fold>
      {file && sent !== null && (
        <Progress value={(100 * sent) / (file.size || 1)} animated={sent >= file.size} aria-label="Upload progress" />
      )}
    </DialogForm>
  );
}
