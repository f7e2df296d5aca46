import { NativeSelect } from "@mantine/core";

import { BROWSER_ZONE } from "@/shared/lib/days";

type Props = { label?: string; description?: string; value: string; onChange: (zone: string) => void };

export function TimeZoneField({ value, onChange, ...words }: Props) {
  return (
    <NativeSelect
      label="Time zone"
      description="Mail gives its times in this zone"
      {...words}
      data={[...new Set(["UTC", BROWSER_ZONE, value, ...Intl.supportedValuesOf("timeZone")])]}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
