import { NativeSelect, Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { useUrlState } from "@/shared/lib/use-url-state";
import { useHostSearch, useHostVolumes, type VolumeRef } from "./api";

export type Picked = Partial<VolumeRef>;

export const whole = ({ host_id, mount }: Picked): VolumeRef | null => (host_id && mount ? { host_id, mount } : null);

/** From `host` and `mount` in the URL. */
export function usePickedInUrl(): Picked {
  const url = useUrlState();
  return { host_id: url.id("host"), mount: url.get("mount") };
}

export function VolumePicker({ value, onChange }: { value: Picked; onChange: (picked: Picked) => void }) {
  const [search, setSearch] = useState("");
  const [q] = useDebouncedValue(search.trim(), 200);
  const host = useHostVolumes(value.host_id).data;
  const found = useHostSearch(q === host?.name ? "" : q).data?.items ?? [];
  const hosts = [...(host && !found.some(({ id }) => id === host.id) ? [host] : []), ...found];
  const mounts = host?.topology?.volumes.map((volume) => volume.mount) ?? [];
  return (
    <>
      <Select
        label="Host"
        placeholder="Search"
        searchable
        clearable
        clearButtonProps={{ "aria-label": "Clear the host" }}
        maxLength={200}
        nothingFoundMessage="No host matches"
        filter={({ options }) => options}
        data={hosts.map(({ id, name, landscape }) => ({
          value: String(id),
          label: landscape === "default" ? name : `${name} (${landscape})`,
        }))}
        value={value.host_id ? String(value.host_id) : null}
        onSearchChange={(text) => setSearch(text.replace(/ \(.*/, ""))}
        onChange={(id) => onChange(id ? { host_id: Number(id) } : {})}
      />
      <NativeSelect
        label="Volume"
        miw={200}
        disabled={!host}
        data={[{ value: "", label: "Choose one" }, ...mounts]}
        value={value.mount ?? ""}
        onChange={(event) => onChange({ host_id: value.host_id, mount: event.currentTarget.value || undefined })}
      />
    </>
  );
}
