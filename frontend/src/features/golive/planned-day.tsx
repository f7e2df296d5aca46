import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useHasRole } from "@/shared/api/session";
import { daysUntil } from "@/shared/lib/days";
import { formatDate, plural } from "@/shared/lib/format";
import { DialogButton, DialogForm } from "@/shared/ui/dialog";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { plan, type Stage } from "./api";

export const DAY_FIELD = { type: "date", label: "Go-live date", min: "2000-01-01", max: "2999-12-31" };

export function PlannedDay({ day, stage }: { day: string | null; stage: Stage }) {
  if (!day) return <Hint>No date</Hint>;
  const days = daysUntil(day);
  const span = plural(Math.abs(days), "day");
  return (
    <>
      <time dateTime={day} style={{ whiteSpace: "nowrap" }}>
        {formatDate(`${day}T12:00`)}
      </time>
      {days < 0 && !["signed", "changed", "newly-found"].includes(stage) ? (
        <ToneBadge tone="critical">Overdue by {span}</ToneBadge>
      ) : (
        <Hint>{days === 0 ? "today" : days > 0 ? `in ${span}` : `${span} ago`}</Hint>
      )}
    </>
  );
}

type Props = { system: { id: number; sid: string }; day: string | null };

export function DateButton(props: Props) {
  if (!useHasRole("operator")) return null;
  return (
    <DialogButton
      label={props.day ? "Change date" : "Set date"}
      title={`When does ${props.system.sid} go live?`}
      size="compact-xs"
      form={(close) => <DateForm {...props} close={close} />}
    />
  );
}

function DateForm({ system, day, close }: Props & { close: () => void }) {
  const [text, setText] = useInputState(day ?? "");
  return (
    <DialogForm submit="Save" close={close} run={() => plan(system.id, { planned_on: text || null })}>
      <TextInput
        {...DAY_FIELD}
        description="A date puts the system on the board of go-lives. Clear the field to remove it."
        data-autofocus
        value={text}
        onChange={setText}
      />
    </DialogForm>
  );
}
