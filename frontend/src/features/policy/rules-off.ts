import { usePolicy } from "./api";
import { tableAt, valueAt } from "./document";
import { scopesIn } from "./scopes";

/** The rules that the policy in force switches off in any scope. */
export function useRulesOff() {
  const document = usePolicy().data?.document ?? {};
  const off = scopesIn(document).flatMap((scope) => {
    const rules = tableAt(document, [...scope, "rules"]);
    return Object.keys(rules).filter((rule) => valueAt(rules, [rule, "enabled"]) === false);
  });
  return [...new Set(off)];
}
