import { Autocomplete, Checkbox, Group, Paper, Stack, TextInput } from "@mantine/core";
import { BROWSER_ZONE } from "@/shared/lib/days";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { RuleLink } from "@/shared/ui/rule-link";
import { asList, tableAt, valueAt } from "./document";
import type { ScopedFormProps } from "./form";
import { firstSet } from "./scopes";
import { inheritedText } from "./wording";

const DAYS = {
  mon: "Monday",
  tue: "Tuesday",
  wed: "Wednesday",
  thu: "Thursday",
  fri: "Friday",
  sat: "Saturday",
  sun: "Sunday",
};
const TIMES = { start: "Off from", end: "Until" };
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

export function OffHoursForm({ document, scope, parents, readOnly, set }: ScopedFormProps) {
  const path = [...scope, "off_hours"];
  const isOwn = valueAt(document, path) !== undefined;
  const own = tableAt(document, path);
  const inherited = firstSet(document, parents, (each) => each.off_hours);
  const toStartWith = inherited?.value ?? { timezone: BROWSER_ZONE };
  const isProduction = [scope, ...parents].some(([kind, name]) => kind === "environments" && name === "production");
  return (
    <>
      <Hint>
        When a system is meant to be off, <RuleLink rule="host-silent" /> does not report its hosts. Off-hours never
        apply to a production host.
      </Hint>
      {isProduction && <Notice tone="info">This scope is production, so off-hours have no effect here.</Notice>}
      <Paper withBorder p="sm">
        <Stack gap="sm">
          <Checkbox
            label="Set off-hours here"
            description={`Otherwise: ${inheritedText(inherited, "none")}`}
            checked={isOwn}
            disabled={readOnly}
            onChange={(event) => set(path, event.currentTarget.checked ? toStartWith : undefined)}
          />
          {isOwn && (
            <>
              <Group align="start">
                <Autocomplete
                  label="Time zone"
                  required
                  data={ZONES}
                  limit={30}
                  value={String(own.timezone ?? "")}
                  disabled={readOnly}
                  onChange={(zone) => set([...path, "timezone"], zone)}
                />
                {Object.entries(TIMES).map(([key, label]) => (
                  <TextInput
                    key={key}
                    type="time"
                    label={label}
                    value={String(own[key] ?? "")}
                    error={!own[key] && !!(own.start || own.end) && "Enter both times, or neither"}
                    disabled={readOnly}
                    onChange={(event) => set([...path, key], event.currentTarget.value || undefined)}
                  />
                ))}
              </Group>
              <Checkbox.Group
                label="Off all day on"
                value={asList(own.days)}
                onChange={(days) =>
                  set(
                    [...path, "days"],
                    days.length ? Object.keys(DAYS).filter((day) => days.includes(day)) : undefined,
                  )
                }
              >
                <Group mt={4}>
                  {Object.entries(DAYS).map(([day, label]) => (
                    <Checkbox key={day} value={day} label={label} disabled={readOnly} />
                  ))}
                </Group>
              </Checkbox.Group>
            </>
          )}
        </Stack>
      </Paper>
    </>
  );
}
