import { TextInput, type TextInputProps } from "@mantine/core";

type Props = Omit<TextInputProps, "value" | "onChange"> & {
  value: unknown;
  least: number;
  most: number;
  onChange: (value: number | undefined) => void;
};

/** Empty stands for a value that is not set. */
export function NumberField({ value, least, most, onChange, ...rest }: Props) {
  const number = typeof value === "number" ? value : undefined;
  const isOutside = number !== undefined && (number < least || number > most);
  return (
    <TextInput
      {...rest}
      size="xs"
      type="number"
      step="any"
      min={least}
      max={most}
      value={number ?? ""}
      error={isOutside && `Enter ${least} to ${most}`}
      onChange={({ currentTarget: field }) => onChange(field.value === "" ? undefined : field.valueAsNumber)}
    />
  );
}
