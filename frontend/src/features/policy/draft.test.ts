import { expect, test } from "vitest";
import { changesBetween, withValue } from "./document";
import { type Draft, editedAsText, editedByForm, hasComments, rebased, refusedLine, type Version } from "./draft";

const OFF = ["systems", "copies/PRD", "rules", "vm-limit", "enabled"];
const LOG_CACHE = ["landscape", "cache", "log"];
const inForce: Version = { version: 3, text: "format = 1 # ours\n", document: { format: 1 } };
const switchedOff = editedByForm(null, inForce, withValue(inForce.document, OFF, false)) as Draft;

test("a value that is unset takes its empty tables with it, and false and 0 are values", () => {
  const document = withValue(withValue({ format: 1 }, OFF, false), ["vm_sizes", "Standard_X", "max_wa_disks"], 0);
  expect(document.systems).toEqual({ "copies/PRD": { rules: { "vm-limit": { enabled: false } } } });
  expect(withValue(document, OFF, undefined)).toEqual({ format: 1, vm_sizes: { Standard_X: { max_wa_disks: 0 } } });
});

test("the order of a list is a change, and that of keys is none", () => {
  expect(changesBetween({ a: 1, b: ["None", "ReadOnly"] }, { b: ["ReadOnly", "None"], a: 1 })).toEqual([
    { path: ["b"], before: ["None", "ReadOnly"], after: ["ReadOnly", "None"] },
  ]);
});

test("undoing every edit leaves no draft, so the file keeps its comments", () => {
  expect(switchedOff.dropsComments).toBe(true);
  expect(editedByForm(switchedOff, inForce, { format: 1 })).toBeNull();
  expect(editedAsText(switchedOff, inForce, inForce.text)).toBeNull();
});

test("editing on does not hide that another version was saved", () => {
  const newer = { ...inForce, version: 4 };
  expect(editedAsText(switchedOff, newer, "format = 1\n")?.base.version).toBe(3);
  expect(editedByForm(switchedOff, newer, withValue({ format: 1 }, OFF, true))?.base.version).toBe(3);
});

test("changes by form are repeated on a newer version, whose own changes stay", () => {
  const newer = { version: 4, text: "", document: withValue({ format: 1 }, LOG_CACHE, ["None"]) };
  expect(rebased(switchedOff, newer)).toMatchObject({
    base: { version: 4 },
    content: { document: withValue(newer.document, OFF, false) },
  });
});

test.each([
  ["# why\nformat = 1", true],
  ['mount = "/a\\"b" # why', true],
  ['mount = "/data#1"', false],
  ["mount = '/data#1'", false],
])("%j has comments: %s", (text, expected) => {
  expect(hasComments(text)).toBe(expected);
});

test("a refusal leads to its line, if the text still has it", () => {
  const refusal = "The policy is refused: line 2: rule: there is no such key.";
  expect(refusedLine("format = 1\nrule = 2\n", refusal)).toEqual({ number: 2, start: 11, end: 19 });
  expect(refusedLine("format = 1", refusal)).toBeNull();
});
