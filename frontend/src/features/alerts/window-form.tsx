import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { BROWSER_ZONE, toLocalMinute } from "@/shared/lib/days";
import { Choice } from "@/shared/ui/choice";
import { DialogForm } from "@/shared/ui/dialog";
import { SearchSelect } from "@/shared/ui/search-select";

const ONE = { system: "One system", host: "One host" };
const SCOPES = { ...ONE, all: "Everything" };
const USUAL_MS = 2 * 3_600_000;

export function WindowForm({ close }: { close: () => void }) {
  const [scope, setScope] = useState<keyof typeof SCOPES>("system");
  const [target, setTarget] = useState<number>();
  const [from, setFrom] = useInputState("");
  const [until, setUntil] = useInputState(toLocalMinute(Date.now() + USUAL_MS));
  const [reason, setReason] = useInputState("");
  const choices = useHasRoleEverywhere("operator") ? SCOPES : ONE;

  function add() {
    const body = {
      system_id: scope === "system" ? target : null,
      host_id: scope === "host" ? target : null,
      starts_at: from ? new Date(from).toISOString() : null,
      ends_at: new Date(until).toISOString(),
      reason,
    };
    return unwrap(api.POST("/api/v1/alerts/windows", { body }));
  }

  return (
    <DialogForm submit="Add window" close={close} run={add} disabled={scope !== "all" && !target}>
      <Choice
        label="Covers"
        choices={choices as typeof SCOPES}
        value={scope}
        onChange={(chosen) => {
          setScope(chosen);
          setTarget(undefined);
        }}
      />
      {scope !== "all" && <SearchSelect key={scope} kind={scope} onChange={setTarget} />}
      <TextInput
        label="From"
        description="Leave empty to start at once"
        type="datetime-local"
        value={from}
        onChange={setFrom}
      />
      <TextInput
        label="Until"
        description={`At most 14 days later. Times are in your zone, ${BROWSER_ZONE}`}
        type="datetime-local"
        required
        value={until}
        onChange={setUntil}
      />
      <TextInput label="Reason" maxLength={100} required value={reason} onChange={setReason} />
    </DialogForm>
  );
}
