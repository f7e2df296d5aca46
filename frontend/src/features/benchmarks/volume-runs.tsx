import { NativeSelect } from "@mantine/core";
import { lazy } from "react";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import type { RunSummary } from "./api";
import classes from "./benchmarks.module.css";
import { ChartCard } from "./chart-card";
import { Comparison } from "./comparison";
import { RunsTable } from "./runs-table";
import { benchCommand, METRICS } from "./wording";

const TrendChart = lazy(() => import("./trend-chart"));

type Props = { mount: string; runs: RunSummary[]; total: number };

export function VolumeRuns({ mount, runs, total }: Props) {
  return (
    <>
      {runs.length === total && !runs.some((run) => run.standing === "valid") && (
        <Notice tone="unknown" title="No run is valid for this volume's current layout.">
          Each is outdated, distorted or failed. Run <code>{benchCommand(mount)}</code> on the host. Where burst credits
          distorted a run, add <code>--profile write-throughput --runtime 3600</code>.
        </Notice>
      )}
      <Trend runs={runs.filter((run) => run.verdict !== "failed")} />
      <Section title="Runs" about={runs.length < total && `The latest ${runs.length} of ${total}.`}>
        <RunsTable runs={runs} ofOneVolume />
      </Section>
    </>
  );
}

function Trend({ runs }: { runs: RunSummary[] }) {
  const url = useUrlState();
  const like = (workload: string) => runs.filter((run) => run.workload === workload);
  const repeated = [...new Set(runs.map((run) => run.workload))].filter((each) => like(each).length > 1);
  const workload = repeated.find((each) => each === url.get("workload")) ?? repeated[0];
  if (!workload) return <Hint>Run a workload twice to see its trend and a comparison.</Hint>;
  const choice = (
    <NativeSelect
      aria-label="Workload"
      data={repeated}
      value={workload}
      onChange={(event) => url.set({ workload: event.currentTarget.value, before: null, after: null })}
    />
  );
  return (
    <>
      <Section
        title="Trend"
        about="The dashed line is the ceiling at that time, without cache hits or bursting."
        actions={choice}
      >
        <div className={classes.columns}>
          {(["iops", "throughput"] as const).map((metric) => (
            <ChartCard key={metric} title={METRICS[metric]} height={170}>
              <TrendChart runs={like(workload)} metric={metric} />
            </ChartCard>
          ))}
        </div>
      </Section>
      <Section title="Before and after" about={workload}>
        <Comparison runs={like(workload)} />
      </Section>
    </>
  );
}
