import { Bar, BarChart, LabelList, XAxis, YAxis } from "recharts";
import { AXIS, LABEL } from "@/shared/ui/chart-style";
import type { LimitBar } from "./limits";
import { type Metric, rate } from "./wording";

type Props = { metric: Metric; own: { label: string; value: number } | null; limits: LimitBar[] };

export default function LimitChart({ metric, own, limits }: Props) {
  const data = [
    ...(own ? [{ ...own, text: rate(metric, own.value), fill: "var(--accent)" }] : []),
    ...limits.map((limit) => ({
      ...limit,
      text: `${rate(metric, limit.value)}${limit.reached ? " ◂ reached" : ""}`,
      fill: limit.reached ? "var(--warning-mark)" : "var(--edge)",
      fillOpacity: limit.burst ? 0.5 : 1,
    })),
  ];
  return (
    <BarChart responsive width="100%" height="100%" layout="vertical" data={data} margin={{ right: 140, top: 4 }}>
      <XAxis type="number" domain={[0, "dataMax"]} hide />
      <YAxis {...AXIS} type="category" dataKey="label" width="auto" tickLine={false} interval={0} />
      <Bar dataKey="value" barSize={16} isAnimationActive={false}>
        <LabelList dataKey="text" content={<BarText />} />
      </Bar>
    </BarChart>
  );
}

/** Recharts would wrap the text to the width of a short bar. */
function BarText({ x = 0, y = 0, width = 0, value }: { x?: number; y?: number; width?: number; value?: string }) {
  return (
    <text {...LABEL} x={x + width + 6} y={y + 12}>
      {value}
    </text>
  );
}
