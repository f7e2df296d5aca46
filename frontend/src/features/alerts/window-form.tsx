import { Select, TextInput } from "@mantine/core";
import { useDebouncedValue, useInputState } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { Choice } from "@/shared/ui/choice";
import { DialogForm } from "@/shared/ui/dialog";
import { ErrorNotice } from "@/shared/ui/notice";

const ONE = { system: "One system", host: "One host" };
const SCOPES = { ...ONE, all: "Everything" };
const USUAL_MS = 2 * 3_600_000;

type Target = { value: string; label: string };

/** As a datetime-local field wants it. */
const inLocalTime = (time: number) =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export function WindowForm({ close }: { close: () => void }) {
  const [scope, setScope] = useState<keyof typeof SCOPES>("system");
  const [target, setTarget] = useState<Target | null>(null);
  const [from, setFrom] = useInputState("");
  const [until, setUntil] = useInputState(inLocalTime(Date.now() + USUAL_MS));
  const [reason, setReason] = useInputState("");
  const choices = useHasRoleEverywhere("operator") ? SCOPES : ONE;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

  function add() {
    const body = {
      system_id: scope === "system" ? Number(target?.value) : null,
      host_id: scope === "host" ? Number(target?.value) : null,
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
          setTarget(null);
        }}
      />
      {scope !== "all" && <TargetSelect key={scope} scope={scope} target={target} onChange={setTarget} />}
      <TextInput
        label="From"
        description="Leave empty to start at once"
        type="datetime-local"
        value={from}
        onChange={setFrom}
      />
      <TextInput
        label="Until"
        description={`At most 14 days later. Times are in your zone, ${zone}`}
        type="datetime-local"
        required
        value={until}
        onChange={setUntil}
      />
      <TextInput label="Reason" maxLength={100} required value={reason} onChange={setReason} />
    </DialogForm>
  );
}

type SelectProps = { scope: "system" | "host"; target: Target | null; onChange: (target: Target | null) => void };

function TargetSelect({ scope, target, onChange }: SelectProps) {
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed === target?.label ? "" : typed, 200);
  const found = useQuery({
    queryKey: ["window-targets", scope, q],
    queryFn: () => search(scope, q),
    placeholderData: keepPreviousData,
  });
  const others = found.data?.filter((each) => each.value !== target?.value) ?? [];
  return (
    <>
      <Select
        label={scope === "system" ? "System" : "Host"}
        placeholder="Type to search"
        nothingFoundMessage="Nothing matches"
        required
        searchable
        data={target ? [target, ...others] : others}
        value={target?.value ?? null}
        onSearchChange={setTyped}
        onChange={(_, option) => onChange(option)}
      />
      <ErrorNotice error={found.error} />
    </>
  );
}

async function search(scope: "system" | "host", q: string): Promise<Target[]> {
  const params = { query: { q: q.slice(0, 200) || undefined, limit: 50 } };
  const { items } =
    scope === "system"
      ? await unwrap(api.GET("/api/v1/systems", { params }))
      : await unwrap(api.GET("/api/v1/hosts", { params }));
  return items.map((each) => ({
    value: String(each.id),
    label: ("sid" in each ? each.sid : each.name) + (each.landscape === "default" ? "" : ` (${each.landscape})`),
  }));
}
