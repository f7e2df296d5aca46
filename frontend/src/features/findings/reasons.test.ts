import { expect, test } from "vitest";
import { byReason } from "./reasons";

const entry = (rule: string, mounts: string[], blinds = false) => ({
  rule,
  mounts,
  blinds,
  sids: [],
  reason: "no metadata",
});

test("a reason is given once, however many rules, SIDs and mounts it stopped", () => {
  const entries = [
    entry("cache-setting", ["/log"], true),
    entry("vm-limit", ["/a"]),
    entry("vm-limit", ["/b"]),
    entry("vm-limit", []),
  ];
  expect(byReason(entries)).toEqual([
    {
      reason: "no metadata",
      blinding: [{ rule: "cache-setting", subjects: ["/log"] }],
      quiet: [{ rule: "vm-limit", subjects: ["/a", "/b"] }],
    },
  ]);
});
