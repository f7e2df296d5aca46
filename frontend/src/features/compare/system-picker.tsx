import { Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import type { System } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import { ENVIRONMENTS } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { useChosenSystem, useSystemSearch } from "./api";

const labelOf = ({ sid, environment, landscape, description }: System) =>
  joined([sid, ENVIRONMENTS[environment], landscape !== "default" && landscape, description]);

/** Writes a system's id in the URL under `param`. The server searches, since there may be thousands. */
export function SystemPicker({ param, label, placeholder }: { param: string; label: string; placeholder: string }) {
  const url = useUrlState();
  const chosen = useChosenSystem(url.id(param)).data;
  const [typed, setTyped] = useState("");
  // The field shows the label of the choice, which is no search.
  const [search] = useDebouncedValue(typed.includes(" · ") ? "" : typed, 200);
  const found = useSystemSearch(search).data?.items ?? [];
  const systems = new Map([...found, ...(chosen ? [chosen] : [])].map((system) => [system.id, system]));
  return (
    <Select
      label={label}
      placeholder={placeholder}
      w={{ base: "100%", xs: 340 }}
      searchable
      clearable
      clearButtonProps={{ "aria-label": `Clear ${label.toLowerCase()}` }}
      maxLength={200}
      nothingFoundMessage="No system matches"
      filter={({ options }) => options}
      data={[...systems.values()]
        .map((system) => ({ value: String(system.id), label: labelOf(system) }))
        .toSorted((a, b) => a.label.localeCompare(b.label))}
      value={chosen ? String(chosen.id) : null}
      onSearchChange={setTyped}
      onChange={(id) => url.set({ [param]: id, tier: null })}
    />
  );
}
