import type { Rule } from "@/shared/api/rules";

/** Whether every word of the search is in the rule's id or its text. */
export function matchesRule(rule: Rule, search = "") {
  const text = [rule.id, rule.title, rule.fails_when, rule.why, rule.cure, ...rule.notes].join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export const groupsOf = (rules: Rule[]) => [...new Set(rules.map((rule) => rule.group))];
