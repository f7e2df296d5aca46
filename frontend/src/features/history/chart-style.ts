import { formatTime } from "@/shared/lib/format";
import { DAY_MS } from "./times";

const TICKS = 6;
const tickFormat = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options);
const CLOCK = tickFormat({ weekday: "short", hour: "2-digit", minute: "2-digit" });
const DAY = tickFormat({ month: "short", day: "numeric" });
const MONTH = tickFormat({ year: "numeric", month: "short" });

export const AXIS = { stroke: "var(--edge)", tick: { fill: "var(--mantine-color-dimmed)" } };

export const GRID = { stroke: "var(--line)", strokeOpacity: 0.6, vertical: false };

export const TOOLTIP = {
  isAnimationActive: false,
  labelFormatter: (time: unknown) => formatTime(Number(time)),
  wrapperStyle: { zIndex: 1 },
  itemStyle: { color: "inherit", padding: 0 },
  contentStyle: { background: "var(--mantine-color-body)", borderColor: "var(--line)", fontSize: 12 },
};

/** An axis over `time`, in the reader's zone. */
export function timeAxis(from: number, to: number) {
  const days = (to - from) / DAY_MS;
  const format = days < TICKS ? CLOCK : days < 300 ? DAY : MONTH;
  const ticks = Array.from({ length: TICKS + 1 }, (_, index) => Math.round(from + ((to - from) * index) / TICKS));
  return {
    ...AXIS,
    dataKey: "time",
    type: "number" as const,
    domain: [from, to],
    ticks: [...new Map(ticks.map((time) => [format.format(time), time])).values()],
    tickFormatter: (time: number) => format.format(time),
    interval: "preserveStartEnd" as const,
    height: 22,
  };
}
