import { type ComboboxItem, Select, TextInput } from "@mantine/core";
import { useDebouncedValue, useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useHasRole } from "@/shared/api/session";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { ErrorNotice } from "@/shared/ui/notice";
import { plan, useSystemsMatching } from "./api";
import { DAY_FIELD } from "./planned-day";
import { aboutSystem } from "./wording";

export function PlanGoLiveButton() {
  if (!useHasRole("operator")) return null;
  return (
    <DialogButton
      label="Plan a go-live"
      title="Plan a go-live"
      variant="filled"
      size="sm"
      form={(close) => <PlanForm close={close} />}
    />
  );
}

function PlanForm({ close }: { close: () => void }) {
  const [chosen, setChosen] = useState<ComboboxItem | null>(null);
  const [typed, setTyped] = useState("");
  const [day, setDay] = useInputState("");
  // The field shows the label of the choice, which is no search.
  const [search] = useDebouncedValue(typed === chosen?.label ? "" : typed, 200);
  const query = useSystemsMatching(search);
  const others = (query.data?.items ?? [])
    .map((system) => ({ value: String(system.id), label: `${system.sid} · ${aboutSystem(system)}` }))
    .filter(({ value }) => value !== chosen?.value);
  return (
    <DialogForm
      submit="Plan"
      close={close}
      disabled={!chosen}
      run={() => plan(Number(chosen?.value), { planned_on: day })}
    >
      <Select
        label="System"
        description="A system is known once one of its hosts has reported."
        placeholder="Search SID, host or description"
        required
        searchable
        maxLength={200}
        nothingFoundMessage={query.data && "No system matches"}
        filter={({ options }) => options}
        data={[...others, ...(chosen ? [chosen] : [])].toSorted((a, b) => a.label.localeCompare(b.label))}
        value={chosen?.value ?? null}
        onSearchChange={setTyped}
        onChange={(value, option) => setChosen(value ? option : null)}
      />
      <ErrorNotice error={query.error} />
      <TextInput {...DAY_FIELD} required value={day} onChange={setDay} />
    </DialogForm>
  );
}
