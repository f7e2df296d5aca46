import { Fragment } from "react";
import { Link } from "react-router";
import type { HostDetail } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";
import { RuleLink } from "@/shared/ui/rule-link";
import { ToneBadge } from "@/shared/ui/status-badge";

/** Stands beside a status, which says nothing about these rules. */
export function RulesOffBadge({ hosts }: { hosts: HostDetail[] }) {
  const rules = [...new Set(hosts.flatMap((host) => host.topology?.rules_off ?? []))];
  if (rules.length === 0) return null;
  return (
    <span title={rules.join(", ")}>
      <ToneBadge tone="unknown">{plural(rules.length, "rule")} off</ToneBadge>
    </span>
  );
}

export function RulesOffNotice({ host }: { host: HostDetail }) {
  const rules = host.topology?.rules_off ?? [];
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
