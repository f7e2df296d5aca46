import { NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { formatTime } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import type { RunSummary } from "./api";
import { RunBadges } from "./badges";
import { change, duration, megabytes, number } from "./wording";

/** Of two or more runs, newest first. It starts with the newest beside the last one before a change. */
export function Comparison({ runs }: { runs: RunSummary[] }) {
  const url = useUrlState();
  const chosen = (side: string) => runs.find((run) => String(run.id) === url.get(side));
  const after = chosen("after") ?? runs[0];
  const older = runs.slice(1);
  const before = chosen("before") ?? older.find((run) => run.outdated && run.layout !== after?.layout) ?? older[0];
  if (!before || !after) return null;

  const row = (id: string, cell: (run: RunSummary, side: string) => ReactNode, difference?: string) => ({
    id,
    before: cell(before, "before"),
    after: cell(after, "after"),
    difference,
  });
  const figure = (id: string, of: (run: RunSummary) => number | null, format: (value: number) => string) => {
    const [then, now] = [of(before), of(after)];
    return row(
      id,
      (run) => (of(run) ? format(of(run) ?? 0) : "not known"),
      then && now ? change(then, now) : undefined,
    );
  };
  const rows = [
    row("Run", (run, side) => (
      <NativeSelect
        size="xs"
        maw={260}
        aria-label={`The run ${side}`}
        data={runs.map(({ id, ran_at }) => ({ value: String(id), label: formatTime(ran_at) }))}
        value={run.id}
        onChange={(event) => url.set({ [side]: event.currentTarget.value }, { replace: true })}
      />
    )),
    row("Layout", (run) => run.layout),
    figure("IOPS", (run) => run.iops, number),
    figure("Throughput", (run) => run.bytes_per_s, megabytes),
    figure("Mean latency", (run) => run.mean_latency_us, duration),
    row("Verdict", (run) => (
      <>
        <RunBadges run={run} /> <Link to={`/benchmarks/${run.id}`}>{run.headline}</Link>
      </>
    )),
  ];
  return (
    <DataTable
      label="Before and after"
      rows={rows}
      columns={{
        Figure: ({ id }) => id,
        Before: (each) => each.before,
        After: (each) => each.after,
        Change: (each) => <strong>{each.difference}</strong>,
      }}
    />
  );
}
