import { type ComboboxItem, Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/shared/api/client";
import { joined } from "@/shared/lib/format";
import { ENVIRONMENTS } from "@/shared/lib/labels";
import { ErrorNotice } from "./notice";

const KINDS = {
  host: { label: "Host", placeholder: "Search host or SID" },
  system: { label: "System", placeholder: "Search SID, host or description" },
};

type Props = { kind: keyof typeof KINDS; description?: string; onChange: (id: number | undefined) => void };

/** Chooses a host or a system. It searches on the server, since there may be thousands. */
export function SearchSelect({ kind, description, onChange }: Props) {
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState<ComboboxItem | null>(null);
  // The field shows the label of the choice, which is no search.
  const [q] = useDebouncedValue(typed === chosen?.label ? "" : typed.slice(0, 200), 200);
  const found = useQuery({
    queryKey: ["search-select", kind, q],
    queryFn: () => search(kind, q),
    placeholderData: keepPreviousData,
    refetchInterval: false,
  });
  const others = found.data?.filter(({ value }) => value !== chosen?.value) ?? [];
  return (
    <>
      <Select
        {...KINDS[kind]}
        description={description}
        required
        searchable
        nothingFoundMessage={found.data && `No ${kind} matches`}
        filter={({ options }) => options}
        data={[...others, ...(chosen ? [chosen] : [])].toSorted((a, b) => a.label.localeCompare(b.label))}
        value={chosen?.value ?? null}
        onSearchChange={setTyped}
        onChange={(value, option) => {
          setChosen(value ? option : null);
          onChange(value ? Number(value) : undefined);
        }}
      />
      <ErrorNotice error={found.error} />
    </>
  );
}

async function search(kind: Props["kind"], q: string): Promise<ComboboxItem[]> {
  const params = { query: { q: q || undefined, limit: 50 } };
  const { items } =
    kind === "system"
      ? await unwrap(api.GET("/api/v1/systems", { params }))
      : await unwrap(api.GET("/api/v1/hosts", { params }));
  return items.map((each) => ({
    value: String(each.id),
    label: joined([
      ...("sid" in each ? [each.sid, each.description, ENVIRONMENTS[each.environment]] : [each.name]),
      each.landscape !== "default" && `landscape ${each.landscape}`,
    ]),
  }));
}
