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
    <Page
      title="Readiness"
      beside={<Hint>See which hosts can move to Premium SSD v2 or NVMe. Open one for its steps and cost.</Hint>}
    >
      <Group gap="xs">
        <SearchFilter label="Search SID or host" />
        <ChoiceFilter param="premium_v2" label="Premium SSD v2 state" choices={statesOf("Premium SSD v2")} />
        <ChoiceFilter param="nvme" label="NVMe state" choices={statesOf("NVMe")} />
        <ExportButtons list="readiness" filters={useReadinessFilters()} />
      </Group>
      <ReadinessTable />
    </Page>
  );
}
