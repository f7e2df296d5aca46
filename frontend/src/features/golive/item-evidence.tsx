import { Link } from "react-router";
import { Fold } from "@/shared/ui/fold";
import { Hint } from "@/shared/ui/page";
import type { Checklist, Item } from "./api";

const MOST_UNFOLDED = 4;

/** The evidence that is a list of rule ids, which the appendix shows. */
export const passedRules = ({ evidence, rules }: Item) =>
  evidence.filter(({ text }) => rules.some((rule) => text.endsWith(rule)));

/** Beneath a fault or a gap it is folded away, so that nothing there reads as a pass. */
export function ItemEvidence({ item, hosts }: { item: Item; hosts: Checklist["hosts"] }) {
  const inAppendix = passedRules(item);
  const checked = hosts.filter(({ id }) => inAppendix.some(({ host_id }) => host_id === id)).map(({ name }) => name);
  const evidence = item.evidence.filter((each) => !inAppendix.includes(each));
  if (checked.length)
    evidence.unshift({ text: `Checked on ${checked.join(", ")}.`, host_id: null, benchmark_id: null });
  const isFolded = evidence.length > (item.state === "passed" ? MOST_UNFOLDED : 0);
  const lines = evidence.map(({ text, host_id, benchmark_id }) => (
    <Hint key={`${host_id} ${benchmark_id} ${text}`}>
      {text}{" "}
      {benchmark_id ? (
        <Link to={`/benchmarks/${benchmark_id}`}>Open run</Link>
      ) : (
        host_id && <Link to={`/hosts/${host_id}`}>Open host</Link>
      )}
    </Hint>
  ));
  return isFolded ? (
    <Fold summary="Evidence">
      <div>{lines}</div>
    </Fold>
  ) : (
    <div>{lines}</div>
  );
}
