import { Fragment } from "react";
import { Link } from "react-router";
import { plural } from "@/shared/lib/format";
import { Fold } from "@/shared/ui/fold";
import { Hint } from "@/shared/ui/page";
import { RuleLink } from "@/shared/ui/rule-link";
import type { Item } from "./api";

const MOST_UNFOLDED = 4;

/** Beneath a fault or a gap it is folded away, so that nothing there reads as a pass. */
export function ItemEvidence({ item: { state, evidence, rules } }: { item: Item }) {
  const isFolded = evidence.length > (state === "passed" ? MOST_UNFOLDED : 0);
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
  return (
    <div>
      {!isFolded && lines}
      <Fold summary={`${isFolded ? "Evidence and " : ""}${plural(rules.length, "rule")}`}>
        {isFolded && <div>{lines}</div>}
        <Hint>
          {rules.map((rule, index) => (
            <Fragment key={rule}>
              {index > 0 && ", "}
              <RuleLink rule={rule} />
            </Fragment>
          ))}
        </Hint>
      </Fold>
    </div>
  );
}
