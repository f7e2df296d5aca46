import { expect, test } from "vitest";
import { toLocalMinute } from "@/shared/lib/days";
import { fromLocalMinute, validTime } from "./times";

test("the minute shown for a time includes that time", () => {
  const time = "2026-07-01T08:03:42.123456Z";
  expect(fromLocalMinute(toLocalMinute(time))).toBe("2026-07-01T08:03:59.999Z");
  expect(validTime(time)).toBe(time);
});

test("a half-typed or damaged time is none", () => {
  expect(["", "0002-07-01T08:03"].map(fromLocalMinute)).toEqual([null, null]);
  expect(["soon", "2026-07-01T08:03", "2026-13-01T08:03:00Z"].filter(validTime)).toEqual([]);
});
