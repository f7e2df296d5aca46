import { expect, test } from "vitest";
import { fieldsOf } from "./fields";

test("nested, removed and emptied fields are each shown", () => {
  expect(fieldsOf({ rule: { on: true }, luns: [1, 2], note: "x" }, { rule: { on: false }, note: null })).toEqual([
    { name: "rule.on", before: "yes", after: "no" },
    { name: "note", before: "x", after: "" },
    { name: "luns", before: "1, 2", after: undefined },
  ]);
});
