import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useHasRole } from "@/shared/api/session";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { SearchSelect } from "@/shared/ui/search-select";
import { plan } from "./api";
import { DAY_FIELD } from "./planned-day";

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
  const [id, setId] = useState<number>();
  const [day, setDay] = useInputState("");

  return (
    <DialogForm submit="Plan" close={close} disabled={!id} run={() => plan(Number(id), { planned_on: day })}>
      <SearchSelect kind="system" description="A system is listed once one of its hosts is known." onChange={setId} />
      <TextInput {...DAY_FIELD} required value={day} onChange={setDay} />
    </DialogForm>
  );
}
