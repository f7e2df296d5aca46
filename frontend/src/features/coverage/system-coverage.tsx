import { Fragment } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { useLandscape } from "@/shared/api/overview";
import type { Schemas } from "@/shared/api/types";
import { usePaged } from "@/shared/api/use-paged";
import { ENVIRONMENTS } from "@/shared/lib/labels";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { StatusBadge } from "@/shared/ui/status-badge";

type System = Schemas["SystemCoverageOut"];
type Host = Schemas["CoveredHostOut"];

export function SystemCoverage() {
  const list = usePaged(["coverage", "systems"], (query) => unwrap(api.GET("/api/v1/coverage", { params: { query } })));
  const hasLandscapes = (useLandscape().data?.landscapes.length ?? 0) > 1;
  const empty = (
    <EmptyState title="No system is known yet">
      A system appears when one of its VMs shows a sign of SAP in Azure, or sends a report. If your VMs are read but not
      recognised, <Link to="?tab=unsigned">adopt them</Link>.
    </EmptyState>
  );
  return (
    <PagedList list={list} empty={empty}>
      {(systems) => (
        <>
          <Hint>The systems that need an agent most are listed first.</Hint>
          <DataTable
            label="Coverage by system"
            rows={systems}
            minWidth={1000}
            columns={{
              SID: (system) => (
                <strong>
                  <Link to={`/systems/${system.id}`}>{system.sid}</Link>
                </strong>
              ),
              Status: (system) => <StatusBadge status={system.status} stale={system.stale} />,
              Environment: (system) => ENVIRONMENTS[system.environment],
              Landscape: hasLandscapes && ((system) => system.landscape),
              "Azure alone": hostsWith("azure"),
              Imported: hostsWith("paste"),
              Agent: hostsWith("agent"),
              "Next step": nextStep,
            }}
          />
        </>
      )}
    </PagedList>
  );
}

const hostLinks = (hosts: Host[]) =>
  hosts.map((host, index) => (
    <Fragment key={host.id}>
      {index > 0 && ", "}
      <Link to={`/hosts/${host.id}`}>{host.name}</Link>
    </Fragment>
  ));

const hostsWith = (evidence: Host["evidence"]) => (system: System) => {
  const hosts = system.hosts.filter((host) => host.evidence === evidence);
  return hosts.length ? <div style={{ maxWidth: 280, overflowWrap: "anywhere" }}>{hostLinks(hosts)}</div> : "–";
};

function nextStep({ hosts }: System) {
  // The server puts the host first that most needs an agent.
  const first = hosts.find((host) => host.agent_gain) ?? hosts.find((host) => host.evidence !== "agent");
  if (!first) return <Hint>Every host has an agent.</Hint>;
  return (
    <div style={{ maxWidth: 440 }}>
      {hostLinks([first])}: {first.agent_gain || "An agent would keep its report up to date."}
    </div>
  );
}
