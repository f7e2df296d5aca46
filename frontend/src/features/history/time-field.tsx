import { TextInput, type TextInputProps } from "@mantine/core";
import { useEffect, useState } from "react";
import { toLocalMinute } from "@/shared/lib/days";
import { fromLocalMinute } from "./times";

type Props = Omit<TextInputProps, "value" | "onChange"> & {
  value: string | undefined;
  onChange: (time: string | null) => void;
};

/** A time in the reader's zone. A half-typed one is not handed on. */
export function TimeField({ value, onChange, ...rest }: Props) {
  const shown = value ? toLocalMinute(value) : "";
  const [text, setText] = useState(shown);
  useEffect(() => setText(shown), [shown]);
  return (
    <TextInput
      {...rest}
      type="datetime-local"
      value={text}
      onChange={({ currentTarget: input }) => {
        setText(input.value);
        const time = fromLocalMinute(input.value);
        if (time || (!input.value && !input.validity.badInput)) onChange(time);
      }}
    />
  );
}
