import { Fragment } from "react";
import { Link } from "react-router";
import type { HostDetail } from "@/shared/api/types";
import { Notice } from "@/shared/ui/notice";
import { RuleLink } from "@/shared/ui/rule-link";

export function RulesOffNotice({ host }: { host: HostDetail }) {
  const rules = host.rules_off;
  if (rules.length === 0) return null;
  return (
    <Notice tone="unknown" title="Switched off, so not checked:">
      {rules.map((rule, index) => (
        <Fragment key={rule}>
          {index > 0 && ", "}
          <RuleLink rule={rule} />
        </Fragment>
      ))}
      . That is set in the <Link to="/policy">policy</Link>
      {(host.topology?.sids.length ?? 0) > 1 && ", for one or more of this host's SIDs"}.
    </Notice>
  );
}
