import { Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { useLandscape } from "@/shared/api/overview";
import { SEVERITIES, selfLabelled } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { ChoiceFilter, SearchFilter } from "@/shared/ui/filters";
import { useOwners } from "./api";
import { FIRST_PAGE, GROUPINGS, useView } from "./view";

const SHORTCUTS = [
  ["Mine", "owner", "me"],
  ["Unassigned", "owner", "none"],
  ["New this week", "new", "1"],
  ["Suspected", "suspected", "1"],
  ["Overdue", "overdue", "1"],
] as const;

export function FilterBar({ actions }: { actions: ReactNode }) {
  const url = useUrlState();
  const { filters, grouping } = useView();
  const { findings_by_rule: inUse = [], landscapes = [] } = useLandscape().data ?? {};
  const users = useOwners().data ?? [];
  // What the link names stays among the choices, so that no filter is in force unseen.
  const named = (value: unknown, label = value) => (value ? { [String(value)]: String(label) } : {});
  const rules = { ...named(filters.rule), ...Object.fromEntries(inUse.map(({ rule, title }) => [rule, title])) };
  const owners = {
    ...named(filters.owner, "Former user"),
    ...Object.fromEntries(users.map(({ id, name }) => [id, name])),
    me: "Mine",
    none: "Unassigned",
  };
  return (
    <>
      <Group gap="xs">
        <SearchFilter label="Search SID, host or mount" />
        <ChoiceFilter param="severity" label="Severity" choices={SEVERITIES} />
        <ChoiceFilter param="rule" label="Rule" choices={rules} />
        <ChoiceFilter param="owner" label="Owner" choices={owners} />
        {(landscapes.length > 1 || filters.landscape) && (
          <ChoiceFilter
            param="landscape"
            label="Landscape"
            choices={{ ...named(filters.landscape), ...selfLabelled(landscapes) }}
          />
        )}
        <Choice
          aria-label="Grouping"
          none="No groups"
          choices={GROUPINGS}
          value={grouping}
          onChange={(group: string | null) => url.set({ group, expand: null, ...FIRST_PAGE })}
        />
      </Group>
      <Group gap={6}>
        {SHORTCUTS.map(([label, param, value]) => {
          const isOn = url.get(param) === value;
          return (
            <Button
              key={label}
              size="compact-sm"
              radius="xl"
              variant={isOn ? "filled" : "default"}
              aria-pressed={isOn}
              onClick={() => url.set({ [param]: isOn ? null : value, ...FIRST_PAGE })}
            >
              {label}
            </Button>
          );
        })}
        {actions}
      </Group>
    </>
  );
}
