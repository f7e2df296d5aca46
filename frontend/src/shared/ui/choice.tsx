import { NativeSelect, type NativeSelectProps } from "@mantine/core";

type Props<Key extends string> = Omit<NativeSelectProps, "value" | "onChange" | "data"> & {
  choices: Record<Key, string>;
  value: Key | null | undefined;
} & ({ none: string; onChange: (key: Key | null) => void } | { none?: undefined; onChange: (key: Key) => void });

/** A select over a table of labels. `none` labels the choice of nothing. */
export function Choice<Key extends string>({ choices, value, onChange, none, ...rest }: Props<Key>) {
  const options = Object.entries<string>(choices).map(([key, label]) => ({ value: key, label }));
  return (
    <NativeSelect
      {...rest}
      data={none ? [{ value: "", label: none }, ...options] : options}
      value={value ?? ""}
      onChange={(event) => onChange((event.currentTarget.value || null) as Key)}
    />
  );
}
