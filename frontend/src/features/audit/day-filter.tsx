import { TextInput } from "@mantine/core";
import { useEffect, useState } from "react";
import { isDay } from "@/shared/lib/days";
import { useUrlState } from "@/shared/lib/use-url-state";

export function useDayParam(param: string) {
  const text = useUrlState().get(param);
  return isDay(text) ? text : undefined;
}

/** Writes a day in the URL under `param`. A half-typed one is not written. */
export function DayFilter({ param, label }: { param: string; label: string }) {
  const url = useUrlState();
  const inUrl = useDayParam(param) ?? "";
  const [text, setText] = useState(inUrl);
  useEffect(() => setText(inUrl), [inUrl]);
  return (
    <TextInput
      type="date"
      aria-label={label}
      leftSection={label}
      leftSectionWidth={50}
      leftSectionPointerEvents="none"
      max="2999-12-31"
      value={text}
      onChange={({ currentTarget: { value, validity } }) => {
        setText(value);
        if (isDay(value) || (!value && !validity.badInput)) url.set({ [param]: value, page: null });
      }}
    />
  );
}
