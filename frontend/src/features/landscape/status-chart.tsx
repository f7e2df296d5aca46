import { Bar, BarChart, LabelList, Tooltip, XAxis, YAxis } from "recharts";
import type { Schemas } from "@/shared/api/types";
import { ENVIRONMENTS, keysOf, STATUSES } from "@/shared/lib/labels";
import { TOOLTIP } from "@/shared/ui/chart-style";

const LETTER_WIDTH = 7.5;
// No part is drawn thinner than this share of the longest bar, so that each has room for its label.
const SMALLEST_SHARE = 0.13;

export default function StatusChart({ counts }: { counts: Schemas["EnvironmentCounts"][] }) {
  const data = counts.map((row) => ({ ...row, name: ENVIRONMENTS[row.environment] }));
  const longest = Math.max(...counts.map((row) => row.critical + row.warning + row.unknown + row.ok));
  return (
    <BarChart
      responsive
      width="100%"
      height="100%"
      layout="vertical"
      data={data}
      barCategoryGap={2}
      maxBarSize={24}
      margin={{ top: 4, right: 2 }}
      aria-label="Systems by environment and status"
    >
      <XAxis type="number" domain={[0, "dataMax"]} hide />
      <YAxis
        type="category"
        dataKey="name"
        width={92}
        interval={0}
        axisLine={false}
        tickLine={false}
        tick={{ fill: "var(--mantine-color-text)", fontSize: 12.5 }}
      />
      <Tooltip
        {...TOOLTIP}
        cursor={false}
        formatter={(_, name, { payload }) =>
          payload[keysOf(STATUSES).find((status) => STATUSES[status] === name) ?? "ok"]
        }
      />
      {keysOf(STATUSES).map((status) => (
        <Bar
          key={status}
          dataKey={(row: (typeof data)[number]) => row[status] && Math.max(row[status], longest * SMALLEST_SHARE)}
          name={STATUSES[status]}
          stackId="systems"
          fill={`var(--${status}-fill)`}
          stroke={`var(--${status}-mark)`}
          isAnimationActive={false}
        >
          <LabelList
            dataKey={status}
            content={({ x, y, width, height, value }) => {
              // Each part is named where the name fits, so that it does not depend on colour.
              const texts = [`${value} ${STATUSES[status]}`, `${value} ${STATUSES[status][0]}`];
              const text = value && texts.find((each) => each.length * LETTER_WIDTH < Number(width));
              return (
                <text
                  x={Number(x) + Number(width) / 2}
                  y={Number(y) + Number(height) / 2}
                  textAnchor="middle"
                  dominantBaseline="central"
                  fontSize={11}
                  fontWeight={600}
                  fill={`var(--${status})`}
                >
                  {text}
                </text>
              );
            }}
          />
        </Bar>
      ))}
    </BarChart>
  );
}
