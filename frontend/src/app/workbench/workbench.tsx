import { Group, Paper, Stack, Title } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { CorrectionList } from "@/features/corrections/correction-list";
import { DeclarationList } from "@/features/corrections/declarations";
import { NotEvaluatedRules } from "@/features/findings/not-evaluated";
import { isNote } from "@/features/findings/notes";
import { RulesOffNotice } from "@/features/findings/rules-off";
import { HostSummary, HostWarnings } from "@/features/hosts/host-summary";
import { PlanButton } from "@/features/plan/plan-button";
import { HostTopology } from "@/features/topology/host-topology";
import { useSelection } from "@/features/topology/use-selection";
import { allVolumes } from "@/features/topology/volumes";
import type { HostDetail } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { Inspector } from "./inspector";
import classes from "./workbench.module.css";

const isHealthy = (host: HostDetail) =>
  host.status === "ok" && !host.stale && !host.topology?.vm?.stale && host.findings.every(isNote);

/** Hosts' diagrams beside their findings, joined by one selection. `sids` is given on a system's page. */
export function Workbench({ hosts, sids }: { hosts: HostDetail[]; sids?: string[] }) {
  const { selected, select } = useSelection(hosts);
  const [isUnfolded, setUnfolded] = useState(false);

  useWindowEvent("keydown", (event) => {
    const isOwn = !(event.target as Element).closest("[role=dialog], [role=menu], search");
    if (event.key === "Escape" && selected && isOwn) select(null);
  });

  // Something is always drawn, so a system with only healthy hosts shows its first.
  const healthy = hosts.filter(isHealthy).slice(hosts.every(isHealthy) ? 1 : 0);
  const panel = (host: HostDetail) => (
    <HostPanel key={host.id} host={host} named={!!sids}>
      <HostTopology host={host} sids={sids} selected={selected} select={select} />
    </HostPanel>
  );

  return (
    <div className={classes.workbench} data-selected={!!selected}>
      <div className={classes.hosts}>
        {hosts.filter((host) => !healthy.includes(host)).map(panel)}
        {healthy.length > 0 && (
          <details
            open={isUnfolded || healthy.some((host) => host.id === selected?.host.id)}
            onToggle={(event) => setUnfolded(event.currentTarget.open)}
          >
            <summary>
              {plural(healthy.length, "more host is", "more hosts are")} OK:{" "}
              {healthy.map(({ name }) => name).join(", ")}
            </summary>
            <Stack gap="sm" mt="xs">
              {healthy.map(panel)}
            </Stack>
          </details>
        )}
      </div>
      <Inspector hosts={hosts} selected={selected} select={select} />
    </div>
  );
}

function HostPanel({ host, named, children }: { host: HostDetail; named: boolean; children: ReactNode }) {
  const errors = Object.keys(host.problems).length;
  return (
    <Paper component="section" aria-label={`Host ${host.name}`} withBorder>
      <Group className={classes.hostHead} gap="sm" style={{ rowGap: 0 }}>
        {named && (
          <Title order={2}>
            <Link to={`/hosts/${host.id}`}>{host.name}</Link>
          </Title>
        )}
        <HostSummary host={host} />
        {errors > 0 && <Link to={`/hosts/${host.id}?tab=evidence`}>{plural(errors, "collection error")}</Link>}
        <PlanButton host={host} />
      </Group>
      <Stack gap={6} className={classes.hostNotes}>
        <HostWarnings host={host} />
        <RulesOffNotice host={host} />
      </Stack>
      {children}
      <Stack gap={6} className={classes.hostNotes}>
        <CorrectionList corrections={host.corrections} />
        <DeclarationList host={host} volumes={host.topology ? allVolumes(host.topology) : []} />
        <NotEvaluatedRules entries={host.not_evaluated} folded />
      </Stack>
    </Paper>
  );
}
