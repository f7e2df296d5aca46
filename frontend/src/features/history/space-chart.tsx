import { Area, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";
import { DAY_MS } from "@/shared/lib/days";
import { formatBytes } from "@/shared/lib/format";
import { AXIS, GRID } from "@/shared/ui/chart-style";
import type { VolumeSpace } from "./api";
import { TIME_TOOLTIP, timeAxis } from "./time-axis";

type Point = { time: number; used?: number; size: number; forecast?: number };

/** The forecast runs on for a third of the time shown, or until the volume is full. */
export default function SpaceChart({ volume: { mount, points, growth } }: { volume: VolumeSpace }) {
  const data: Point[] = points.map(({ at, used, size }) => ({ time: Date.parse(at), used, size }));
  const [first, last] = [data[0], data.at(-1)];
  if (!first || !last) return null;
  const end = last.time + (last.time - first.time) / 3;
  if (growth?.full_at) {
    const time = Math.min(Date.parse(growth.full_at), end);
    // As on the server, it continues from the last day's peak.
    last.forecast = Math.max(...data.flatMap((point) => (point.time > last.time - DAY_MS ? (point.used ?? 0) : [])));
    const forecast = last.forecast + (growth.bytes_per_day * (time - last.time)) / DAY_MS;
    data.push({ time, size: last.size, forecast: Math.min(forecast, last.size) });
  }
  const top = Math.max(...data.map((point) => point.size));
  const line = { dot: false, isAnimationActive: false };
  return (
    <ComposedChart responsive width="100%" height="100%" data={data} aria-label={`Used space of ${mount}`}>
      <CartesianGrid {...GRID} />
      <XAxis {...timeAxis(first.time, end)} />
      <YAxis {...AXIS} domain={[0, top]} ticks={[0, top / 2, top]} tickFormatter={bytes} width={58} />
      <Tooltip {...TIME_TOOLTIP} formatter={bytes} />
      <Area {...line} dataKey="used" name="Used" stroke="var(--accent)" fill="var(--accent-fill)" fillOpacity={1} />
      <Line {...line} dataKey="size" name="Size" type="stepAfter" stroke="var(--unknown)" />
      <Line {...line} dataKey="forecast" name="Forecast" stroke="var(--accent)" strokeWidth={2} strokeDasharray="5 4" />
    </ComposedChart>
  );
}

const bytes = (value: unknown) => formatBytes(Number(value)) ?? "";
