import { DAY_MS, toLocalMinute } from "@/shared/lib/days";
import { useUrlState } from "@/shared/lib/use-url-state";

export type Period = { hours: number } | { since: string; until: string };
export type Span = { from: number; to: number };

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

const SHORTEST_MS = 2 * MINUTE_MS;
const LONGEST_MS = 400 * DAY_MS;

export const PERIODS = { 1: "1 hour", 6: "6 hours", 24: "24 hours", 168: "7 days", 720: "30 days", 8760: "1 year" };

export const spanOf = ({ since, until }: { since: string; until: string }): Span => ({
  from: Date.parse(since),
  to: Date.parse(until),
});

const inSeconds = (time: number) => `${new Date(time).toISOString().slice(0, 19)}Z`;

/** As the URL holds it. A span that is too short or too long keeps its middle. */
export function paramsOf({ from, to }: Span) {
  const half = Math.min(Math.max(to - from, SHORTEST_MS), LONGEST_MS) / 2;
  return { since: inSeconds((from + to) / 2 - half), until: inSeconds((from + to) / 2 + half) };
}

export function scaled({ from, to }: Span, factor: number): Span {
  const more = ((to - from) * (factor - 1)) / 2;
  return { from: from - more, to: to + more };
}

export const shifted = ({ from, to }: Span, by: number): Span => ({
  from: from + (to - from) * by,
  to: to + (to - from) * by,
});

/** The period lives in the URL, so that the browser's Back button undoes a zoom. */
export function usePeriod() {
  const url = useUrlState();
  const [since, until] = [url.get("since"), url.get("until")];
  const hours = Number(url.oneOf<string>("hours", PERIODS) ?? 24);
  return {
    period: (since && until ? { since, until } : { hours }) satisfies Period as Period,
    show: (span: Span) => url.set({ ...paramsOf(span), hours: null }),
    showLast: (hours: string) => url.set({ hours, since: null, until: null }),
  };
}

const offsetOf = (time: number) => new Date(time).getTimezoneOffset() * MINUTE_MS;

const TICK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * MINUTE_MS);
const MOST_TICKS = 5;

/** Round times in the reader's zone. */
export function ticksOf({ from, to }: Span) {
  const least = (to - from) / MOST_TICKS;
  const step = TICK_STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
  const ticks = [];
  for (let local = Math.ceil((from - offsetOf(from)) / step) * step; local + offsetOf(local) <= to; local += step) {
    ticks.push(local + offsetOf(local));
  }
  return ticks;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export const formatTick = (time: number) => (toLocalMinute(time).endsWith("00:00") ? DAY : CLOCK).format(time);
