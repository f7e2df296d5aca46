import { TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconFilter } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "./choice";
import { EmptyState } from "./empty-state";
import { TextButton } from "./text-button";

/** Writes `q` in the URL. */
export function SearchFilter({ label }: { label: string }) {
  const url = useUrlState();
  const inUrl = url.get("q") ?? "";
  const [text, setText] = useState(inUrl);
  const written = useRef(inUrl);
  const write = useDebouncedCallback((q: string) => {
    written.current = q;
    url.set({ q, page: null }, { replace: true });
  }, 250);

  // Follows the Back button, but not the echo of its own write, which would undo later keystrokes.
  useEffect(() => {
    if (inUrl !== written.current) setText(inUrl);
    written.current = inUrl;
  }, [inUrl]);

  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<IconFilter size={15} />}
      w={{ base: "100%", xs: 300 }}
      maxLength={200}
      value={text}
      onChange={({ currentTarget: { value } }) => {
        setText(value);
        write(value);
      }}
    />
  );
}

type Props = { param: string; label: string; choices: Record<string, string> };

export function ChoiceFilter({ param, label, choices }: Props) {
  const url = useUrlState();
  return (
    <Choice
      aria-label={label}
      none={`Any ${/.[A-Z]/.test(label) ? label : label.toLowerCase()}`}
      choices={choices}
      value={url.oneOf(param, choices)}
      onChange={(value: string | null) => url.set({ [param]: value, page: null })}
    />
  );
}

/** With a filter set, an empty list says nothing about the landscape. */
export function NoMatch({ what, filters }: { what: string; filters: object }) {
  const url = useUrlState();
  const clear = () => url.set(Object.fromEntries(Object.keys(filters).map((name) => [name, null])));
  return (
    <EmptyState title={`No ${what} matches`}>
      <TextButton onClick={clear}>Clear the search and filters</TextButton>
    </EmptyState>
  );
}

export const isFiltered = (filters: object) => Object.values(filters).some(Boolean);
