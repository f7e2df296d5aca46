import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from "recharts";
import { formatDate, formatTime } from "@/shared/lib/format";
import { AXIS, TOOLTIP } from "@/shared/ui/chart-style";
import type { RunSummary } from "./api";
import { type Metric, rate } from "./wording";

/** One step per run, oldest first: runs come in bursts, which a time axis would pile up. */
export default function TrendChart({ runs, metric }: { runs: RunSummary[]; metric: Metric }) {
  const data = runs.toReversed().map((run) => ({
    at: `${run.ran_at} ${run.id}`,
    measured: metric === "iops" ? run.iops : run.bytes_per_s,
    ceiling: metric === "iops" ? run.ceiling_iops : run.ceiling_bytes_per_s,
  }));
  const time = (at: unknown) => String(at).split(" ")[0] ?? "";
  const figure = (value: unknown) => rate(metric, Number(value));
  return (
    <LineChart responsive width="100%" height="100%" data={data} margin={{ top: 10, right: 10 }}>
      <CartesianGrid stroke="var(--line)" strokeOpacity={0.6} vertical={false} />
      <XAxis
        {...AXIS}
        dataKey="at"
        height={22}
        padding={{ left: 40, right: 40 }}
        tickFormatter={(at) => formatDate(time(at))}
      />
      <YAxis {...AXIS} width={92} tickFormatter={figure} />
      <Tooltip {...TOOLTIP} formatter={figure} labelFormatter={(at) => formatTime(time(at))} />
      <Line
        dataKey="ceiling"
        name="Ceiling"
        type="step"
        stroke="var(--unknown)"
        strokeDasharray="5 4"
        dot={false}
        isAnimationActive={false}
      />
      <Line dataKey="measured" name="Measured" stroke="var(--accent)" strokeWidth={2} isAnimationActive={false} />
    </LineChart>
  );
}
