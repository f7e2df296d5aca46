import { Bar, BarChart, CartesianGrid, Legend, Tooltip, XAxis, YAxis } from "recharts";
import { STATUSES } from "@/shared/lib/labels";
import { AXIS, GRID, TOOLTIP } from "@/shared/ui/chart-style";
import type { Report } from "./api";

const WORST_FIRST = ["critical", "warning", "unknown", "ok"] as const;

export function TrendChart({ trend }: Pick<Report, "trend">) {
  return (
    <BarChart responsive width="100%" height={250} data={trend} aria-label="Systems by status and day">
      <CartesianGrid {...GRID} />
      <XAxis {...AXIS} dataKey="day" tickFormatter={(day: string) => String(Number(day.slice(8)))} />
      <YAxis {...AXIS} allowDecimals={false} width="auto" />
      <Tooltip {...TOOLTIP} cursor={false} />
      <Legend
        itemSorter={null}
        formatter={(name) => <span style={{ color: "var(--mantine-color-text)" }}>{name}</span>}
      />
      {WORST_FIRST.map((status) => (
        <Bar
          key={status}
          dataKey={status}
          name={STATUSES[status]}
          stackId="systems"
          fill={`var(--${status}-mark)`}
          maxBarSize={32}
          isAnimationActive={false}
        />
      ))}
    </BarChart>
  );
}
