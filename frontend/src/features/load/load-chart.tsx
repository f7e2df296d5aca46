import { useMemo, useState } from "react";
import {
  Area,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceArea,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { formatTime } from "@/shared/lib/format";
import { AXIS, GRID, TOOLTIP } from "@/shared/ui/chart-style";
import type { HostLoad, Series } from "./api";
import { formatTick, type Span, spanOf, ticksOf } from "./period";
import { formatValue, hasOneLatency, type Metric, pointsOf } from "./points";

type Props = { load: HostLoad; series: Series; metric: Metric; label: string; zoom: (span: Span) => void };

const UNITS = { iops: "IOPS", throughput: "MB/s", latency: "ms" };
const STEP = { type: "stepAfter", dot: false, activeDot: false, isAnimationActive: false } as const;
const LIMIT = { ...STEP, stroke: "var(--critical-mark)" };
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
// A short episode must still be seen in a long period.
const THINNEST = 1 / 300;

export default function LoadChart({ load, series, metric, label, zoom }: Props) {
  const points = useMemo(() => pointsOf(load, series, metric), [load, series, metric]);
  const [drag, setDrag] = useState<Span | null>(null);
  const span = spanOf(load);
  const isLatency = metric === "latency";
  // A burst limit can be many times the base limit, and would flatten a load that never needs it.
  const nearsBurst = points.some(({ other: peak, limit }) => !!peak && !!limit && peak > limit);
  const episodes = load.episodes.filter(({ mounts, limits }) =>
    series.is_total ? limits.some((limit) => limit.startsWith(series.key)) : mounts.includes(series.key),
  );

  function shade(from: string, to: string) {
    const x1 = Math.max(Date.parse(from), span.from);
    return { x1, x2: Math.min(Math.max(Date.parse(to), x1 + (span.to - span.from) * THINNEST), span.to) };
  }

  function endDrag() {
    if (drag && drag.from !== drag.to) zoom({ from: Math.min(drag.from, drag.to), to: Math.max(drag.from, drag.to) });
    setDrag(null);
  }

  return (
    <ComposedChart
      responsive
      width="100%"
      height="100%"
      data={points}
      aria-label={label}
      onMouseDown={({ activeLabel: at }) => at && setDrag({ from: Number(at), to: Number(at) })}
      onMouseMove={({ activeLabel: at }) => at && setDrag((held) => held && { ...held, to: Number(at) })}
      onMouseUp={endDrag}
      onMouseLeave={endDrag}
    >
      <CartesianGrid {...GRID} />
      <XAxis
        {...AXIS}
        dataKey="time"
        type="number"
        domain={[span.from, span.to]}
        allowDataOverflow
        ticks={ticksOf(span)}
        tickFormatter={formatTick}
        height={20}
      />
      <YAxis {...AXIS} width={42} tickCount={3} tickFormatter={(value: number) => COMPACT.format(value)} />
      <Tooltip
        {...TOOLTIP}
        labelFormatter={(time) => formatTime(Number(time))}
        formatter={(value) => `${formatValue(Number(value))} ${UNITS[metric]}`}
      />
      {series.gaps.map(({ start, end }) => (
        <ReferenceArea key={start} {...shade(start, end)} fill="var(--unknown-mark)" fillOpacity={0.3} />
      ))}
      {episodes.map(({ id, start, end }) => (
        <ReferenceArea key={id} {...shade(start, end)} fill="var(--warning-mark)" fillOpacity={0.4} />
      ))}
      {load.changes.map(({ id, at }) => (
        <ReferenceLine key={id} x={Date.parse(at)} stroke="var(--stale)" strokeWidth={2} strokeDasharray="2 2" />
      ))}
      <Line {...STEP} dataKey="other" name={isLatency ? "Reads" : "Peak"} stroke="var(--unknown)" strokeWidth={0.8} />
      <Area
        {...STEP}
        dataKey="main"
        name={isLatency && !hasOneLatency(series) ? "Writes" : "Average"}
        stroke="var(--accent)"
        fill="var(--accent)"
        fillOpacity={isLatency ? 0 : 0.2}
      />
      {!isLatency && <Line {...LIMIT} dataKey="limit" name="Limit" strokeWidth={1.5} />}
      {nearsBurst && <Line {...LIMIT} dataKey="burst" name="Burst limit" strokeDasharray="4 4" />}
      {drag && <ReferenceArea x1={drag.from} x2={drag.to} fill="var(--accent)" fillOpacity={0.25} />}
    </ComposedChart>
  );
}
