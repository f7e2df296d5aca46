import { Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import type { Rule } from "@/shared/api/rules";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { plural } from "@/shared/lib/format";
import { Hint } from "@/shared/ui/page";
import { usePolicy } from "./api";
import { settingsIn, type Table, tableAt } from "./document";
import { formatScope, scopeName, scopesIn } from "./scopes";
import { roleName, valueText } from "./wording";

const SCOPES_NAMED = 3;

// Parts of a scope that lie outside `rules` and yet decide how a rule judges.
const OTHER_PARTS: Record<string, { tab: string; words: (scope: Table) => string[] }> = {
  "cache-setting": { tab: "cache", words: (scope) => byRole(scope, "cache", "allows") },
  "naming-standard": {
    tab: "names",
    words: (scope) => [...byRole(scope, "vg_names", "groups"), ...byRole(scope, "lv_names", "volumes")],
  },
  "host-silent": {
    tab: "off-hours",
    words: (scope) => (scope.off_hours ? [`off-hours: ${valueText(scope.off_hours)}`] : []),
  },
};

const byRole = (scope: Table, part: string, noun: string) =>
  Object.entries(tableAt(scope, [part])).map(([key, value]) => `${roleName(key)} ${noun} ${valueText(value)}`);

const ownWords = (scope: Table, rule: string) =>
  settingsIn(tableAt(scope, ["rules", rule])).map(({ path: [key, level], after }) => {
    if (key === "enabled") return `switched ${valueText(after)}`;
    return level ? `${level} counts as ${after}` : `${key} ${valueText(after)}`;
  });

/** What the policy in force changes for one rule, scope by scope. */
export function RuleOverrides({ rule, inFull }: { rule: Rule; inFull?: boolean }) {
  const { data, error } = usePolicy();
  if (!data) return <Hint>{error ? "Not known" : "…"}</Hint>;
  const other = OTHER_PARTS[rule.id];
  const overrides = scopesIn(data.document).flatMap((scope) => {
    const table = tableAt(data.document, scope);
    const own = ownWords(table, rule.id);
    const words = [...own, ...(other?.words(table) ?? [])];
    const search = new URLSearchParams({
      scope: formatScope(scope),
      q: rule.id,
      tab: own.length || !other ? "rules" : other.tab,
    });
    return words.length ? [{ name: scopeName(scope), words, search }] : [];
  });
  if (overrides.length === 0) return <Hint>No change</Hint>;
  const shown = inFull ? overrides : overrides.slice(0, SCOPES_NAMED);
  return (
    <Stack gap={2}>
      {shown.map(({ name, words, search }) => (
        <Text key={name} fz={13} style={{ overflowWrap: "anywhere" }}>
          <Link to={`/policy?${search}`}>{name}</Link>: {words.join("; ")}
        </Text>
      ))}
      {shown.length < overrides.length && <Hint>and {plural(overrides.length - shown.length, "more scope")}</Hint>}
    </Stack>
  );
}

export function RulePolicyLink({ rule }: { rule: Rule }) {
  return (
    <Link to={`/policy?q=${rule.id}`}>
      {useHasRoleEverywhere("admin") ? "Change it in the policy" : "See it in the policy"}
    </Link>
  );
}
