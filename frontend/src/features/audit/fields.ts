type State = Record<string, unknown> | null;
export type Field = { name: string; before?: string; after?: string };

/** The fields of an entry by their paths, each with its text before and after. */
export function fieldsOf(before: State, after: State): Field[] {
  const [earlier, later] = [new Map(flat(before ?? {})), new Map(flat(after ?? {}))];
  const names = new Set([...later.keys(), ...earlier.keys()]);
  return [...names].map((name) => ({ name, before: earlier.get(name), after: later.get(name) }));
}

function flat(state: object, path = ""): [string, string][] {
  return Object.entries(state).flatMap(([key, value]): [string, string][] =>
    isObject(value) && Object.keys(value).length ? flat(value, `${path}${key}.`) : [[path + key, asText(value)]],
  );
}

const isObject = (value: unknown): value is object => !!value && typeof value === "object" && !Array.isArray(value);

function asText(value: unknown): string {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(asText).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
