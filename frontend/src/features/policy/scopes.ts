import type { Severity, System } from "@/shared/api/types";
import { ENVIRONMENTS, keysOf, SEVERITIES } from "@/shared/lib/labels";
import { isTable, type Path, type Table, tableAt, valueAt } from "./document";

/** A scope is its path in the file: landscape, environments.qa or systems.PRD. */
export type Scope = Path;

export const LANDSCAPE: Scope = ["landscape"];

export const formatScope = (scope: Scope) => scope.join(".");

export function parseScope(text = ""): Scope {
  const [, kind, name = ""] = /^(environments|systems)\.(.+)$/.exec(text) ?? [];
  const isValid = kind === "systems" ? /^(.+\/)?[A-Z][A-Z0-9]{2}$/.test(name) : Object.hasOwn(ENVIRONMENTS, name);
  return kind && isValid ? [kind, name] : LANDSCAPE;
}

export function scopeName([kind, name = ""]: Scope) {
  if (kind === "landscape") return "All systems";
  return kind === "systems" ? `System ${name}` : String(valueAt(ENVIRONMENTS, [name]) ?? name);
}

/** Those that the policy has, widest first. */
export const scopesIn = (document: Table): Scope[] =>
  [
    LANDSCAPE,
    ...keysOf(ENVIRONMENTS).map((name) => ["environments", name]),
    ...Object.keys(tableAt(document, ["systems"])).map((name) => ["systems", name]),
  ].filter((scope) => Object.keys(tableAt(document, scope)).length > 0);

/** A landscape's name ignores letter case. Going through capitals makes ß the same as ss, as the server does. */
export const folded = (name: string) => name.toLowerCase().toUpperCase();

export const systemsOf = <Each extends Pick<System, "sid" | "landscape">>([kind, name = ""]: Scope, systems: Each[]) =>
  systems.filter(
    ({ sid, landscape }) => kind === "systems" && [sid, folded(`${landscape}/${sid}`)].includes(folded(name)),
  );

/** The scopes that one inherits from, narrowest first. A system that has not reported counts as production. */
export function parentsOf(scope: Scope, systems: Pick<System, "sid" | "landscape" | "environment">[]): Scope[] {
  const [kind, name = ""] = scope;
  if (kind !== "systems") return kind === "landscape" ? [] : [LANDSCAPE];
  const environment = systemsOf(scope, systems)[0]?.environment ?? "production";
  return [...(name.includes("/") ? [["systems", name.slice(-3)]] : []), ["environments", environment], LANDSCAPE];
}

export type Inherited = { value: unknown; from: Scope };

/** The value of the narrowest scope that has one. */
export function firstSet(document: Table, scopes: Scope[], read: (scope: Table) => unknown): Inherited | undefined {
  return scopes
    .map((from) => ({ from, value: read(tableAt(document, from)) }))
    .find(({ value }) => value !== undefined);
}

/** In each scope, ase-data comes before data. So a scope's own `data` beats the `ase-data` of a wider one. */
export function inheritedForRole(document: Table, scope: Scope, parents: Scope[], part: string, key: string) {
  const general = key.replace(/^(ase|hana|oracle|db2|maxdb|mssql)-/, "");
  return (
    firstSet(document, general === key ? [] : [scope], (own) => valueAt(own, [part, general])) ??
    firstSet(document, parents, (each) => valueAt(each, [part, key]) ?? valueAt(each, [part, general]))
  );
}

/** What a scope makes of one level of a rule. A plain word stands for every level. */
export function severityIn(scope: Table, rule: string, level: Severity) {
  const given = valueAt(scope, ["rules", rule, "severity"]);
  return (isTable(given) ? given[level] : given) as Severity | undefined;
}

/** The rule's new `severity`, with its other levels as they were. */
export function withSeverity(
  scope: Table,
  rule: { id: string; severities: Severity[] },
  level: Severity,
  to?: Severity,
) {
  if (rule.severities.length === 1) return to;
  const entries = keysOf(SEVERITIES)
    .filter((each) => rule.severities.includes(each))
    .map((each) => [each, each === level ? to : severityIn(scope, rule.id, each)]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}
