import { Group } from "@mantine/core";
import { ExportButtons } from "@/features/exports/export-buttons";
import { ReadinessTable, useReadinessFilters } from "@/features/readiness/readiness-table";
import { STATES } from "@/features/readiness/state";
import { ChoiceFilter, SearchFilter } from "@/shared/ui/filters";
import { Hint, Page } from "@/shared/ui/page";

const statesOf = (migration: string) =>
  Object.fromEntries(Object.entries(STATES).map(([state, label]) => [state, `${migration}: ${label}`]));

export default function ReadinessRoute() {
  return (
    <Page title="Readiness" beside={<Hint>Open a system or a host for the speeds, the steps and the cost.</Hint>}>
      <Group gap="xs">
        <SearchFilter label="Search SID or host" />
        <ChoiceFilter param="premium_v2" label="State for premium disks" choices={statesOf("Premium SSD v2")} />
        <ChoiceFilter param="nvme" label="State for a new size" choices={statesOf("NVMe")} />
        <ExportButtons list="readiness" filters={useReadinessFilters()} />
      </Group>
      <ReadinessTable />
    </Page>
  );
}
