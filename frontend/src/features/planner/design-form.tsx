import { Checkbox, Group, NativeSelect, NumberInput, Select } from "@mantine/core";
import { useEffect, useState } from "react";
import { type Design, useChoices, type VolumePlan } from "./api";
import { useDesign } from "./use-design";

const kibibytes = (sizes: number[], current: string) =>
  [...new Set([...sizes, Number(current)])]
    .toSorted((a, b) => a - b)
    .map((kib) => ({ value: `${kib}`, label: `${kib} KiB` }));

export function DesignForm({ plan }: { plan: VolumePlan }) {
  const { changes, change } = useDesign();
  const choices = useChoices().data;
  const value = (field: keyof Design) => String(changes[field] ?? plan.design[field]);
  const select = (field: keyof Design) => ({
    value: value(field),
    onChange: (event: { currentTarget: { value: string } }) => change(field, event.currentTarget.value),
  });
  const figure = (field: keyof Design) => ({
    value: Number(value(field)),
    onChange: (next: number) => change(field, next),
  });
  const disks = choices?.disks ?? [];
  return (
    <Group align="end" gap="xs">
      <Select
        label="VM size"
        searchable
        w={230}
        placeholder="Not known"
        allowDeselect={false}
        data={[...new Set([...(choices?.vm_sizes ?? []), value("vm_size")])].filter(Boolean)}
        value={value("vm_size") || null}
        onChange={(size) => size && change("vm_size", size)}
      />
      <NativeSelect
        label="Disk type"
        data={[...new Set(disks.map(({ type }) => type))].map((group) => ({
          group,
          items: disks.filter(({ type }) => type === group).map(({ name, label }) => ({ value: name, label })),
        }))}
        {...select("disk")}
      />
      <Figure label="Disks" max={64} {...figure("count")} />
      {plan.provisioned ? (
        <>
          <Figure label="GiB each" max={65_536} {...figure("size_gib")} />
          <Figure label="IOPS each" max={400_000} {...figure("iops")} />
          <Figure label="MB/s each" max={10_000} {...figure("mbps")} />
        </>
      ) : (
        <NativeSelect label="Cache setting" data={["None", "ReadOnly", "ReadWrite"]} {...select("caching")} />
      )}
      <NativeSelect
        label="Stripe size"
        data={kibibytes([32, 64, 128, 256, 512], value("stripe_kib"))}
        {...select("stripe_kib")}
      />
      <NativeSelect
        label="Block size"
        data={kibibytes([4, 8, 16, 32, 64, 128, 256, 1024], value("block_kib"))}
        {...select("block_kib")}
      />
      {/^standard_m/i.test(value("vm_size")) && !plan.provisioned && (
        <Checkbox
          label="Write Accelerator"
          mb={8}
          checked={value("write_accelerator") === "true"}
          onChange={(event) => change("write_accelerator", event.currentTarget.checked)}
        />
      )}
    </Group>
  );
}

type FigureProps = { label: string; max: number; value: number; onChange: (value: number) => void };

/** It may be empty while someone types, and the plan keeps the last figure meanwhile. */
function Figure({ label, max, value, onChange }: FigureProps) {
  const [typed, setTyped] = useState<string | number>(value);
  useEffect(() => setTyped(value), [value]);
  return (
    <NumberInput
      label={label}
      w={104}
      min={1}
      max={max}
      clampBehavior="strict"
      allowDecimal={false}
      allowNegative={false}
      value={typed}
      onBlur={() => setTyped(value)}
      onChange={(next) => {
        setTyped(next);
        if (typeof next === "number" && next >= 1) onChange(next);
      }}
    />
  );
}
