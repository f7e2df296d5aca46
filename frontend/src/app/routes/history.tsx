import { useMemo } from "react";

import type { Scope } from "@/features/history/api";
import { AsItWas } from "@/features/history/as-it-was";
import { OpenFindings } from "@/features/history/open-findings";
import { Timeline } from "@/features/history/timeline";
import { HostTopology } from "@/features/topology/host-topology";
import { useSelection } from "@/features/topology/use-selection";
import type { HostDetail } from "@/shared/api/types";
import { Page } from "@/shared/ui/page";

export default function HistoryRoute() {
  return (
    <Page title="History">
      <OpenFindings scope={{}} />
      <Timeline scope={{}} />
    </Page>
  );
}

/** The tabs that a host's page and a system's page share. */
export const historyTabs = (scope: Scope, sids?: string[]) => ({
  timeline: {
    label: "Timeline",
    content: (
      <>
        <OpenFindings scope={scope} />
        <Timeline scope={scope} />
      </>
    ),
  },
  past: { label: "As it was", content: <AsItWas scope={scope} sids={sids} diagram={SnapshotDiagram} /> },
});

function SnapshotDiagram({ host, sids }: { host: HostDetail; sids?: string[] }) {
  const { selected, select } = useSelection(useMemo(() => [host], [host]));
  return <HostTopology host={host} sids={sids} selected={selected} select={select} />;
}
