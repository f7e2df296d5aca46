import { Checkbox, Group, Paper, SegmentedControl } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { ROLES } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { EmptyState } from "@/shared/ui/empty-state";
import { SystemLinks } from "@/shared/ui/links";
import { Loaded } from "@/shared/ui/loaded";
import { ToneBadge } from "@/shared/ui/status-badge";
import { EvidenceAge } from "@/shared/ui/time";
import { type Comparison, useComparison } from "./api";
import classes from "./side-by-side.module.css";

const TIERS = { database: "Database hosts", application: "Application servers" };

export function SideBySide({ systemId, otherId }: { systemId: number; otherId?: number }) {
  const url = useUrlState();
  const onlyMarked = !!url.get("marked");
  const query = useComparison(systemId, { other_id: otherId, tier: url.oneOf("tier", TIERS) });
  return (
    <Loaded query={query}>
      {(comparison) => (
        <>
          <Group gap="sm">
            {comparison.tiers.length > 1 && (
              <SegmentedControl
                size="xs"
                aria-label="Hosts"
                data={comparison.tiers.map((value) => ({ value, label: TIERS[value] }))}
                value={comparison.tier}
                onChange={(tier) => url.set({ tier }, { replace: true })}
              />
            )}
            {comparison.groups.length > 0 && (
              <>
                <Tally comparison={comparison} />
                <Checkbox
                  label="Hide what is the same"
                  checked={onlyMarked}
                  onChange={() => url.set({ marked: onlyMarked ? null : "1" }, { replace: true })}
                />
              </>
            )}
          </Group>
          {comparison.groups.length > 0 ? (
            <Facts comparison={comparison} onlyMarked={onlyMarked} />
          ) : (
            <EmptyState title="There is nothing to compare">
              {otherId && otherId !== systemId
                ? `The two systems do not both have ${TIERS[comparison.tier].toLowerCase()}.`
                : `The system has fewer than two ${TIERS[comparison.tier].toLowerCase()}. Choose a second system.`}
            </EmptyState>
          )}
        </>
      )}
    </Loaded>
  );
}

/** Green only if everything is known, and known from recent evidence. */
function Tally({ comparison: { groups, nodes } }: { comparison: Comparison }) {
  const count = (verdict: string) => groups.flatMap((it) => it.facts).filter((it) => it.verdict === verdict).length;
  const [different, unknown] = [count("different"), count("unknown")];
  const isOld = nodes.some((node) => node.host.stale || node.azure_stale);
  return (
    <Group gap={6} role="status">
      {different > 0 ? (
        <ToneBadge tone="warning">{plural(different, "difference")}</ToneBadge>
      ) : unknown > 0 || isOld ? (
        <ToneBadge tone="unknown">No difference in what is known</ToneBadge>
      ) : (
        <ToneBadge tone="ok">The same in every row</ToneBadge>
      )}
      {unknown > 0 && <ToneBadge tone="unknown">{unknown} could not be compared</ToneBadge>}
    </Group>
  );
}

function Facts({ comparison: { nodes, groups }, onlyMarked }: { comparison: Comparison; onlyMarked: boolean }) {
  const shown = groups
    .map((group) => ({ ...group, facts: group.facts.filter((fact) => !onlyMarked || fact.verdict !== "same") }))
    .filter((group) => group.facts.length > 0);
  const keyOf = (node: Schemas["NodeOut"]) => `${node.system.id}-${node.host.id}`;
  return (
    <Paper withBorder className={classes.scroller} tabIndex={0}>
      <table className={classes.table} aria-label="Hosts side by side">
        <thead>
          <tr>
            <td />
            {nodes.map((node) => (
              <NodeHeading key={keyOf(node)} node={node} />
            ))}
          </tr>
        </thead>
        {shown.map(({ title, role, facts }) => (
          <tbody key={title}>
            <tr>
              <th scope="rowgroup" colSpan={nodes.length + 1}>
                {title} <span className={classes.aside}>{role && ROLES[role]}</span>
              </th>
            </tr>
            {facts.map(({ label, values, verdict }) => (
              <tr key={label} data-verdict={verdict}>
                <th scope="row">
                  {label} {verdict === "different" && <ToneBadge tone="warning">Differs</ToneBadge>}
                  {verdict === "unknown" && <ToneBadge tone="unknown">Not compared</ToneBadge>}
                </th>
                {nodes.map((node, index) => (
                  <td key={keyOf(node)}>{values[index] ?? <em className={classes.aside}>not known</em>}</td>
                ))}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </Paper>
  );
}

function NodeHeading({ node: { host, system, azure_stale } }: { node: Schemas["NodeOut"] }) {
  return (
    <th scope="col">
      <Link to={`/hosts/${host.id}`}>{host.name}</Link>
      <div className={classes.aside}>
        <SystemLinks systems={[system]} /> · reported <EvidenceAge at={host.reported_at} stale={host.stale} />{" "}
        {azure_stale && <ToneBadge tone="stale">Old Azure data</ToneBadge>}
        {host.error && <ToneBadge tone="critical">Check failed</ToneBadge>}
      </div>
    </th>
  );
}
