import { Bar, BarChart, LabelList, XAxis, YAxis } from "recharts";
import { AXIS, LABEL } from "@/shared/ui/chart-style";
import { duration } from "./wording";

export default function LatencyChart({ points }: { points: { label: string; us: number }[] }) {
  return (
    <BarChart responsive width="100%" height="100%" data={points} margin={{ top: 22 }}>
      <XAxis {...AXIS} dataKey="label" height={22} tickLine={false} interval={0} />
      <YAxis domain={[0, "dataMax"]} hide />
      <Bar dataKey="us" fill="var(--accent)" maxBarSize={64} minPointSize={1} isAnimationActive={false}>
        <LabelList {...LABEL} position="top" formatter={(us) => duration(Number(us)).replace(" ", "\u00a0")} />
      </Bar>
    </BarChart>
  );
}
