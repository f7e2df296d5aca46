import type { Database, Environment, Role, Schemas, Severity, Status, UserRole } from "@/shared/api/types";

export const STATUSES: Record<Status, string> = {
  critical: "Critical",
  warning: "Warning",
  unknown: "Unknown",
  ok: "OK",
};

export const SEVERITIES: Record<Severity, string> = { critical: "Critical", warning: "Warning", info: "Info" };

export const ENVIRONMENTS: Record<Environment, string> = {
  production: "Production",
  qa: "QA",
  development: "Development",
  sandbox: "Sandbox",
};

export const DATABASES: Record<Database, string> = {
  ase: "ASE",
  hana: "HANA",
  oracle: "Oracle",
  db2: "Db2",
  maxdb: "MaxDB",
  mssql: "SQL Server",
};

/** Strictest first. */
export const ROLES: Record<Role, string> = {
  log: "log",
  data: "data",
  system: "system DBs",
  "hadr-queue": "HADR queue",
  archive: "archived log",
  shared: "shared",
  temp: "temp",
  backup: "backup",
  home: "home",
  sap: "SAP files",
  other: "unknown role",
};

export const STORE_KINDS: Record<Schemas["Declaration"]["kind"], string> = {
  nfs: "NFS server",
  netapp: "NetApp Files",
  "azure-files": "Azure Files",
  iscsi: "iSCSI",
};

export const USER_ROLES: Record<UserRole, string> = {
  viewer: "Viewer",
  operator: "Operator",
  approver: "Approver",
  admin: "Administrator",
};

export const keysOf = <Key extends string>(labels: Record<Key, unknown>) => Object.keys(labels) as Key[];

/** For choices that are their own labels. */
export const selfLabelled = (names: string[]) => Object.fromEntries(names.map((name) => [name, name]));

/** Such as "1 critical" or "3 warnings". */
export const counted = (count: number, level: string) =>
  `${count} ${level}${level === "warning" && count !== 1 ? "s" : ""}`;
