import type { Schemas } from "@/shared/api/types";
import { dayFromToday } from "@/shared/lib/days";
import { SEVERITIES } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";

export const GROUPINGS = { rule: "Group by rule", system: "Group by system", owner: "Group by owner" };
export const COLUMNS = {
  severity: "Severity",
  rule: "Finding",
  system: "System",
  host: "Host",
  owner: "Owner",
  due: "Due",
  opened: "Opened",
};

export type Filters = Partial<Schemas["FindingFilter"]>;
export type Grouping = keyof typeof GROUPINGS;
export type Order = { sort: keyof typeof COLUMNS; reverse: boolean };

/** Another filter or order starts again at the first page. */
export const FIRST_PAGE = { page: null, rows: null };

/** What the link asks the table to show. */
export function useView() {
  const url = useUrlState();
  const filters: Filters = {
    q: url.get("q"),
    severity: url.oneOf("severity", SEVERITIES),
    rule: url.get("rule"),
    landscape: url.get("landscape"),
    owner: url.id("owner") ?? url.oneOf("owner", { me: true, none: true }),
    new: url.get("new") ? true : undefined,
    suspected: url.get("suspected") ? true : undefined,
  };
  const isOverdue = !!url.get("overdue");
  const order: Order = { sort: url.oneOf("sort", COLUMNS) ?? "severity", reverse: !!url.get("reverse") };
  return {
    filters: { ...filters, due_before: isOverdue ? dayFromToday(0) : undefined },
    /** The same, by their names in the link. */
    params: { ...filters, overdue: isOverdue },
    order,
    grouping: url.oneOf("group", GROUPINGS),
    // Older links may name several findings.
    openId: Number(/^\d{1,15}\b/.exec(url.get("open") ?? "")?.[0]) || undefined,
  };
}
