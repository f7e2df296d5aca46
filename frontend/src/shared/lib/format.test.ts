import { expect, test } from "vitest";
import { formatAge, formatBytes } from "./format";

test.each([
  [0, "0 B"],
  [32768, "32 KiB"],
  [1.5 * 2 ** 40, "1.5 TiB"],
  [null, null],
])("%s bytes read as %s", (bytes, text) => {
  expect(formatBytes(bytes)).toBe(text);
});

test.each([
  ["2026-03-10T11:59:30Z", "just now"],
  ["2026-03-10T11:15:00Z", "45 min ago"],
  ["2026-03-09T10:00:00Z", "26 h ago"],
  ["2026-03-01T12:00:00Z", "9 days ago"],
  ["2026-03-10T12:10:00Z", "in 10 min"],
])("at noon on 10 March, %s is %s", (time, text) => {
  expect(formatAge(time, Date.parse("2026-03-10T12:00:00Z"))).toBe(text);
});
