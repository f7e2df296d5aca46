import { expect, test } from "vitest";
import { dayFromToday, daysUntil, isDay } from "./days";

test("days are counted in the reader's zone, from the first minute to the last", () => {
  for (const now of [new Date(2026, 2, 28, 0, 1), new Date(2026, 2, 28, 23, 59)]) {
    expect(dayFromToday(4, now)).toBe("2026-04-01");
    expect(["2026-03-27", "2026-03-28", "2026-04-01"].map((day) => daysUntil(day, now))).toEqual([-1, 0, 4]);
  }
});

test("a half-typed or impossible day is none", () => {
  expect(["2026-02-28", "0020-02-28", "2026-02-30", "2026-13-01", "", undefined].filter(isDay)).toEqual(["2026-02-28"]);
});
