import { DAY_MS } from "@/shared/lib/days";
import { formatTime } from "@/shared/lib/format";
import { AXIS, TOOLTIP } from "@/shared/ui/chart-style";

const TICKS = 6;
const tickFormat = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options);
const CLOCK = tickFormat({ weekday: "short", hour: "2-digit", minute: "2-digit" });
const DAY = tickFormat({ month: "short", day: "numeric" });
const MONTH = tickFormat({ year: "numeric", month: "short" });

export const TIME_TOOLTIP = { ...TOOLTIP, labelFormatter: (time: unknown) => formatTime(Number(time)) };

/** An axis over `time`, in the reader's zone. */
export function timeAxis(from: number, to: number) {
  const days = (to - from) / DAY_MS;
  const format = days < 3 ? CLOCK : days < 300 ? DAY : MONTH;
  return {
    ...AXIS,
    dataKey: "time",
    type: "number" as const,
    domain: [from, to],
    ticks: days < 3 ? [...new Set([from, (from + to) / 2, to])] : midnights(from, to, Math.ceil(days / TICKS)),
    tickFormatter: (time: number) => format.format(time),
    interval: "preserveStartEnd" as const,
    height: 22,
  };
}

function midnights(from: number, to: number, everyDays: number) {
  const date = new Date(from);
  const times = [];
  for (date.setHours(24, 0, 0, 0); date.getTime() <= to; date.setDate(date.getDate() + everyDays)) {
    times.push(date.getTime());
  }
  return times;
}
