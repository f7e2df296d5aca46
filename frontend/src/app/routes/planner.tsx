import { Button, Group, Paper, Stack } from "@mantine/core";
import { type Limit, Limits } from "@/features/benchmarks/limits";
import { usePickedInUrl, VolumePicker, whole } from "@/features/benchmarks/volume-picker";
import { usePlan, type VolumePlan } from "@/features/planner/api";
import { Commands } from "@/features/planner/commands";
import { DesignForm } from "@/features/planner/design-form";
import { Outcome } from "@/features/planner/outcome";
import { NO_CHANGES, useDesign } from "@/features/planner/use-design";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page } from "@/shared/ui/page";

export default function PlannerRoute() {
  const url = useUrlState();
  const picked = usePickedInUrl();
  const { changes, isChanged, reset } = useDesign();
  const query = usePlan({ ...whole(picked), ...changes });
  return (
    <Page title="Planner" beside={<Hint>See how fast a stripe set is when the VM has no other I/O.</Hint>}>
      <Paper withBorder p="sm">
        <Stack gap="xs">
          <Group align="end" gap="xs">
            <VolumePicker
              value={picked}
              onChange={({ host_id, mount }) =>
                url.set({ ...NO_CHANGES, host: host_id ? String(host_id) : null, mount: mount ?? null })
              }
            />
            <Button variant="default" disabled={!isChanged} onClick={reset}>
              Undo changes
            </Button>
            {!whole(picked) && <Hint>Start from a real volume, or plan a new one.</Hint>}
          </Group>
          {query.data && <DesignForm plan={query.data} />}
        </Stack>
      </Paper>
      <Loaded query={query}>
        {(plan) => (
          <>
            <Outcome plan={plan} />
            <PlannedLimits planned={plan.planned} />
            {/* Commands for the design before must not be copied for this one. */}
            {!query.isPlaceholderData && <Commands plan={plan} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function PlannedLimits({ planned }: Pick<VolumePlan, "planned">) {
  const limits = (["iops", "throughput"] as const).flatMap((metric) =>
    (planned.ceiling?.[metric].limits ?? []).flatMap(({ scope, value }): Limit[] =>
      value
        ? [{ scope, metric, burst: false, limit: value, reached: planned.binding.includes(`${scope}-${metric}`) }]
        : [],
    ),
  );
  const figures = { iops: (planned.iops ?? 0) * planned.operations_per_request, throughput: planned.bytes_per_s ?? 0 };
  return <Limits label="Planned" figures={figures} limits={limits} />;
}
