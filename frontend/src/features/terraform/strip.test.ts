import { expect, test } from "vitest";
import { documentIn, strip } from "./strip";

test("only listed keys and types are kept", () => {
  const keep = { shapes: { plan: { list: "item" }, item: { type: "value", sapsid: "value" } }, types: ["vm"] };
  const list: unknown[] = [{ type: "vm", "SAP SID": "PRD", constructor: "secret" }, { type: "password" }, "secret"];

  expect(strip({ list, variables: "secret" }, keep)).toEqual({ list: [{ type: "vm", "SAP SID": "PRD" }, null] });
});

test("a plan is found between the lines of a wrapper", () => {
  expect(documentIn('[command]terraform show\r\n{"a":1}\r\n::debug::stdout: {"a":1}\r\n')).toEqual({ a: 1 });
});

test.each([
  ["PK\x03\x04", /binary plan/],
  ['{"a":1}\n{"a":2}', /more than one/],
  ['{"a":"secret', /^(?!.*secret).*cut off/],
])("%j is named", (text, cause) => {
  expect(() => documentIn(text)).toThrow(cause);
});
