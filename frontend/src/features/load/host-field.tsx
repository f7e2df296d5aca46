import { Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";

type Option = { value: string; label: string };

/** Searches on the server, since there may be thousands of hosts. */
export function HostField({ onChange }: { onChange: (id: number | undefined) => void }) {
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<Option | null>(null);
  const [q] = useDebouncedValue(search === chosen?.label ? "" : search.slice(0, 200), 200);
  const hosts = useQuery({
    queryKey: ["host-choice", q],
    queryFn: () => unwrap(api.GET("/api/v1/hosts", { params: { query: { q, limit: 20 } } })),
    placeholderData: keepPreviousData,
  }).data?.items;
  const found = (hosts ?? []).map(({ id, name, landscape }) => ({
    value: String(id),
    label: landscape === "default" ? name : `${name} (${landscape})`,
  }));
  return (
    <Select
      label="Host"
      description="Import the host first if Diskscape does not know it yet"
      searchable
      nothingFoundMessage="No host has this name"
      data={chosen ? [chosen, ...found.filter(({ value }) => value !== chosen.value)] : found}
      value={chosen?.value ?? null}
      onSearchChange={setSearch}
      onChange={(value, option) => {
        setChosen(value ? option : null);
        onChange(value ? Number(value) : undefined);
      }}
    />
  );
}
