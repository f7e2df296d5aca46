import { Checkbox, MultiSelect, Stack } from "@mantine/core";
import { useLandscapes } from "@/shared/api/landscapes";
import { useLandscapesAs } from "@/shared/api/session";

/** Null stands for all landscapes. */
export type Access = string[] | null;

export const accessLabel = (access: Access | undefined) => (access ? access.join(", ") || "None" : "All");

export const isChosen = (access: Access) => access?.length !== 0;

type Props = { value: Access; onChange: (access: Access) => void };

/** Offers only what the administrator has. With one landscape of their own there is nothing to choose. */
export function LandscapeAccess({ value, onChange }: Props) {
  const own = useLandscapesAs("admin");
  const every = useLandscapes().data?.items.map((each) => each.name);
  if (own?.length === 1) return null;
  return (
    <Stack gap={6}>
      {!own && (
        <Checkbox
          label="All landscapes, also those that are added later"
          checked={!value}
          onChange={(event) => onChange(event.currentTarget.checked ? null : [])}
        />
      )}
      {value && (
        <MultiSelect
          label="Landscapes"
          description="Everything in the other landscapes stays hidden"
          placeholder={value.length ? undefined : "Choose at least one"}
          nothingFoundMessage="No landscape has that name"
          searchable
          data={own ?? every}
          value={value}
          onChange={onChange}
        />
      )}
    </Stack>
  );
}
