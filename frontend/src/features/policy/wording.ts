import { DATABASES, ROLES } from "@/shared/lib/labels";
import { asList, type Change, isTable, type Table, tableAt, valueAt } from "./document";
import { type Inherited, scopeName, scopesIn } from "./scopes";

/** ase-data is "ASE data". */
export function roleName(key: string) {
  const [prefix = "", ...rest] = key.split("-");
  const database = valueAt(DATABASES, [prefix]);
  return database ? `${database} ${valueAt(ROLES, [rest.join("-")])}` : String(valueAt(ROLES, [key]) ?? key);
}

export function valueText(value: unknown): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (Array.isArray(value)) return value.map(valueText).join(value.some(isTable) ? "; " : ", ");
  if (!isTable(value)) return String(value);
  return Object.entries(value)
    .map(([key, each]) => `${key} ${valueText(each)}`)
    .join(", ");
}

/** A value that is not set here, and where it comes from. */
export const inheritedText = (inherited: Inherited | undefined, fallback: unknown) =>
  inherited ? `${valueText(inherited.value)} (${scopeName(inherited.from)})` : `${valueText(fallback)} (default)`;

const PARTS: Record<string, string> = {
  cache: "cache settings of",
  vg_names: "volume group names of",
  lv_names: "volume names of",
};

export const DISCOVERY = {
  sid_tags: "Tags that hold the SID",
  environment_tags: "Tags that hold the environment",
  landscape_tags: "Tags that hold the landscape",
  vm_names: "Names of SAP VMs",
  resource_groups: "Resource groups of SAP VMs",
};

export function changeSubject({ path }: Change) {
  if (path[0] === "discovery") return `Discovery: ${valueAt(DISCOVERY, path.slice(1))}`;
  if (path[0] === "vm_sizes") return `VM size ${path.slice(1).join(", ")}`;
  const depth = path[0] === "landscape" ? 1 : 2;
  const [part = "", key = "", ...rest] = path.slice(depth);
  const subjects: Record<string, string> = {
    rules: [key, ...rest.filter((each) => each !== "enabled")].join(", "),
    paths: "path patterns",
    off_hours: `off-hours, ${key}`,
  };
  return `${scopeName(path.slice(0, depth))}: ${subjects[part] ?? `${PARTS[part]} ${roleName(key)}`}`;
}

export const risksWrites = (key: string, settings: string[]) =>
  /(^|-)(data|log)$/.test(key) && settings.includes("ReadWrite");

/** Where the policy allows a write cache under data or a log. */
export const writeCacheRisks = (document: Table) =>
  scopesIn(document).flatMap((scope) =>
    Object.entries(tableAt(document, [...scope, "cache"]))
      .filter(([key, settings]) => risksWrites(key, asList(settings)))
      .map(([key]) => `${roleName(key)} (${scopeName(scope)})`),
  );
