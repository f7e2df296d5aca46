import { NativeSelect } from "@mantine/core";

const OWN = Intl.DateTimeFormat().resolvedOptions().timeZone;
const ZONES = [...new Set(["UTC", OWN, ...Intl.supportedValuesOf("timeZone")])];

type Props = { description: string; value: string; onChange: (zone: string) => void };

export function HostZoneField({ onChange, ...rest }: Props) {
  return (
    <NativeSelect
      {...rest}
      label="Time zone of the host"
      data={ZONES}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
