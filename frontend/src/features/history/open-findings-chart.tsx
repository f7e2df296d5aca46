import { Area, AreaChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { Schemas, Severity } from "@/shared/api/types";
import { SEVERITIES } from "@/shared/lib/labels";
import { AXIS, GRID } from "@/shared/ui/chart-style";
import { TIME_TOOLTIP, timeAxis } from "./time-axis";

type Props = { counts: Schemas["OpenCountOut"][]; severities: Severity[] };

const COLOURS = { critical: "var(--critical-mark)", warning: "var(--warning-mark)", info: "var(--accent)" };

export default function OpenFindingsChart({ counts, severities }: Props) {
  const data = counts.map((count) => ({ ...count, time: Date.parse(count.at) }));
  return (
    <AreaChart responsive width="100%" height="100%" data={data} aria-label="Open findings over time">
      <CartesianGrid {...GRID} />
      <XAxis {...timeAxis(data[0]?.time ?? 0, data.at(-1)?.time ?? 0)} />
      <YAxis {...AXIS} allowDecimals={false} width="auto" />
      <Tooltip {...TIME_TOOLTIP} />
      {severities.map((severity) => (
        <Area
          key={severity}
          dataKey={severity}
          name={SEVERITIES[severity]}
          type="stepAfter"
          stackId="open"
          stroke="none"
          fill={COLOURS[severity]}
          fillOpacity={0.7}
          isAnimationActive={false}
        />
      ))}
    </AreaChart>
  );
}
