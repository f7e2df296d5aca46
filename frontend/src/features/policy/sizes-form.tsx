import { Button, Group, Paper, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useUrlState } from "@/shared/lib/use-url-state";
import { EmptyState } from "@/shared/ui/empty-state";
import { Hint } from "@/shared/ui/page";
import type { Choices } from "./api";
import { tableAt } from "./document";
import type { FormProps } from "./form";
import { FormRow } from "./form-row";
import { NumberField } from "./number-field";

const SIZE_NAME = /^standard_[\w-]{1,60}$/i;
const FIGURES: Record<string, string> = {
  memory_gib: "Memory, GiB",
  max_data_disks: "Max. data disks",
  uncached_iops: "Uncached IOPS",
  uncached_mbps: "Uncached MB/s",
  burst_uncached_iops: "Uncached IOPS in a burst",
  burst_uncached_mbps: "Uncached MB/s in a burst",
  cached_iops: "Cached IOPS",
  cached_mbps: "Cached MB/s",
  burst_cached_iops: "Cached IOPS in a burst",
  burst_cached_mbps: "Cached MB/s in a burst",
  pv2_ultra_iops: "Premium SSD v2 and Ultra IOPS",
  pv2_ultra_mbps: "Premium SSD v2 and Ultra MB/s",
  max_wa_disks: "Max. Write Accelerator disks",
  wa_iops: "Write Accelerator IOPS",
};

export function SizesForm({ choices, document, readOnly, set }: FormProps & { choices: Choices }) {
  const asked = useUrlState().get("size") ?? "";
  const sizes = Object.keys(tableAt(document, ["vm_sizes"]));
  // A size enters the policy with its first figure, and keeps its row while it has none.
  const [rows, setRows] = useState(SIZE_NAME.test(asked) && !readOnly ? [asked, ...sizes] : sizes);
  const [typed, setTyped] = useInputState("");
  const spelling = new Map([...rows, ...choices.unknown_sizes, ...sizes].map((name) => [name.toLowerCase(), name]));

  function remove(name: string) {
    setRows(rows.filter((each) => each.toLowerCase() !== name.toLowerCase()));
    set(["vm_sizes", name], undefined);
  }

  function row(name: string) {
    const figures = tableAt(document, ["vm_sizes", name]);
    const isOwn = sizes.includes(name);
    const heading = (
      <Stack gap={4} align="start">
        <strong>{name}</strong>
        {choices.unknown_sizes.includes(name) && <Hint>In use, and its cached or uncached limit is unknown.</Hint>}
        {isOwn && !readOnly && (
          <Button variant="default" size="compact-xs" onClick={() => remove(name)}>
            Remove
          </Button>
        )}
      </Stack>
    );
    return (
      <FormRow key={name} name={name} heading={heading} isOwn={isOwn}>
        {choices.size_figures.map((key) => (
          <NumberField
            key={key}
            label={FIGURES[key] ?? key}
            least={key === "max_wa_disks" ? 0 : 1}
            most={10_000_000}
            value={figures[key]}
            disabled={readOnly}
            onChange={(value) => set(["vm_sizes", name, key], value)}
          />
        ))}
      </FormRow>
    );
  }

  return (
    <>
      <Hint>
        Add the limits of VM sizes that Diskscape does not fully know. They apply to all landscapes. Take them from
        Microsoft's page for the size, and fill in only what is missing.
      </Hint>
      {spelling.size > 0 ? (
        <Paper withBorder>{[...spelling.values()].map(row)}</Paper>
      ) : (
        <EmptyState title="No size has been added">The limits of every size in use are known.</EmptyState>
      )}
      {!readOnly && (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            setRows([...rows, typed.trim()]);
            setTyped("");
          }}
        >
          <Group align="end" gap="xs">
            <TextInput label="Another size" placeholder="Standard_E32ds_v5" value={typed} onChange={setTyped} />
            <Button type="submit" variant="default" disabled={!SIZE_NAME.test(typed.trim())}>
              Add size
            </Button>
          </Group>
        </form>
      )}
    </>
  );
}
