/** The policy file's keys, as JSON. The server alone reads and writes TOML. */
export type Table = { [key: string]: unknown };
export type Path = readonly string[];
export type Change = { path: Path; before: unknown; after: unknown };

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);

export function tableAt(root: unknown, path: Path): Table {
  const value = valueAt(root, path);
  return isTable(value) ? value : {};
}

/** The file may give one value where a list is allowed. */
export const asList = (value: unknown): string[] => (value === undefined ? [] : [value].flat().map(String));

/** A copy with one value set. `undefined` removes the key, and every table that this leaves empty. */
export function withValue(table: Table, [key, ...rest]: Path, value: unknown): Table {
  if (key === undefined) return table;
  const inner = rest.length ? withValue(tableAt(table, [key]), rest, value) : value;
  const isEmpty = inner === undefined || (isTable(inner) && Object.keys(inner).length === 0);
  return isEmpty
    ? Object.fromEntries(Object.entries(table).filter(([each]) => each !== key))
    : { ...table, [key]: inner };
}

/** Value by value. A list is one value, since its order has a meaning. */
export function changesBetween(before: unknown, after: unknown, path: Path = []): Change[] {
  if ([before, after].every((value) => value === undefined || isTable(value))) {
    const keys = new Set([before, after].flatMap((value) => Object.keys(value ?? {})));
    return [...keys].flatMap((key) => changesBetween(valueAt(before, [key]), valueAt(after, [key]), [...path, key]));
  }
  return JSON.stringify(before) === JSON.stringify(after) ? [] : [{ path, before, after }];
}

/** Every value that a table sets, at any depth. */
export const settingsIn = (table: unknown) => changesBetween(undefined, table);
