import { NativeSelect } from "@mantine/core";

export const BROWSER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function TimeZoneField({ value, onChange }: { value: string; onChange: (zone: string) => void }) {
  return (
    <NativeSelect
      label="Time zone"
      description="Mail gives its times in this zone"
      data={[...new Set(["UTC", BROWSER_ZONE, value, ...Intl.supportedValuesOf("timeZone")])]}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
