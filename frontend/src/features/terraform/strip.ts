import type { Schemas } from "@/shared/api/types";

export type Needed = Pick<Schemas["PlanAttributesOut"], "shapes" | "types">;

const DEEPEST = 64;
const HOW = "Save a plan with “terraform plan -out=tfplan”, and choose the output of “terraform show -json tfplan”.";
// A pipeline's log puts the time before each line.
const TIME = /^[\d:.TZ-]{20,40} /gm;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Keeps only what the server lists. `stripped` in core/sources/terraform/attributes.py does the same. */
export function strip(value: unknown, keep: Needed, shape = "plan", depth = 0): unknown {
  if (shape === "nothing" || depth > DEEPEST) return null;
  if (Array.isArray(value))
    return value
      .filter((each) => !isObject(each) || each.type == null || keep.types.includes(each.type as string))
      .map((each) => strip(each, keep, shape, depth + 1));
  if (!isObject(value)) return shape === "value" || value === true ? value : null;
  const keys = keep.shapes[shape] ?? {};
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => {
      const listed = [key, "*", key.toLowerCase().replace(/[\s_-]/g, "")].find((name) => Object.hasOwn(keys, name));
      return listed ? [[key, strip(each, keep, keys[listed], depth + 1)]] : [];
    }),
  );
}

/** The server names a state and other wrong JSON. No message quotes the file, as those of JSON.parse would. */
export function documentIn(text: string): unknown {
  if (text.startsWith("PK\x03\x04")) throw new Error(`This is a binary plan, or another zip file. ${HOW}`);
  if (!text.trim()) throw new Error(`The plan is empty. ${HOW}`);
  const lines = text
    .replace(/\u00a0/g, " ")
    .replace(TIME, "")
    .split("\n");
  const own = lines.filter((line) => /^[\s{}"]|^\],?\s*$/.test(line));
  const whole = parsed(own.join("\n"));
  if (whole !== undefined) return whole;
  const first = parsed(own.find((line) => line.startsWith("{")) ?? "");
  if (isObject(first) && "@level" in first) return first;
  if (first !== undefined) throw new Error("The file holds more than one JSON document. Check each plan by itself.");
  throw new Error(`The plan is not valid JSON, or is cut off. ${HOW}`);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
