import { expect, test } from "vitest";
import { HOUR_MS, paramsOf, scaled, ticksOf } from "./period";

const NIGHT = { from: Date.UTC(2026, 2, 2, 2, 10), to: Date.UTC(2026, 2, 2, 2, 40) };

test("zooming keeps the middle, and stops at two minutes", () => {
  expect(paramsOf(scaled(NIGHT, 3))).toEqual({ since: "2026-03-02T01:40:00Z", until: "2026-03-02T03:10:00Z" });
  expect(paramsOf(scaled(NIGHT, 0.001))).toEqual({ since: "2026-03-02T02:24:00Z", until: "2026-03-02T02:26:00Z" });
});

test("every period has a few ticks, all inside it", () => {
  for (const hours of [0.1, 1, 24, 168, 8760]) {
    const span = { from: NIGHT.from, to: NIGHT.from + hours * HOUR_MS };
    const ticks = ticksOf(span);
    expect(ticks.length).toBeGreaterThan(1);
    expect(ticks.length).toBeLessThan(7);
    expect(ticks.every((tick) => tick >= span.from && tick <= span.to)).toBe(true);
  }
});
