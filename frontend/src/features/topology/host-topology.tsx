import { Box, SegmentedControl, Stack } from "@mantine/core";
import { useMemo } from "react";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Hint } from "@/shared/ui/page";
import { AseLayouts } from "./ase-layout";
import { BY_SIZE } from "./ceiling-wording";
import { Diagram, type ViewProps } from "./diagram";
import classes from "./diagram.module.css";
import { buildGraph } from "./graph";
import { TopologyTable } from "./topology-table";
import { belongsElsewhere } from "./volumes";

/** `sids` are those whose findings the host carries here; without it, it carries all. */
export function HostTopology({ host, sids, selected, select }: Omit<ViewProps, "graph">) {
  const View = useUrlState().get("view") === "table" ? TopologyTable : Diagram;
  const graph = useMemo(() => host.topology && buildGraph(host.topology, sids), [host.topology, sids]);
  if (!graph?.sources.length) {
    return (
      <Box p="sm">
        <Hint>No disk or volume is known. They appear with the first report that can be read.</Hint>
      </Box>
    );
  }
  const volumes = graph.devices.flatMap((device) => device.volumes);
  return (
    <>
      <View
        host={host}
        graph={graph}
        sids={sids}
        selected={selected?.host.id === host.id ? selected : null}
        select={select}
      />
      <Stack gap={6} px="sm" className={classes.footnotes}>
        {host.topology?.has_guest === false && (
          <Hint>
            This VM is known from Azure alone. Its volumes are guessed from the names, tags and sizes of its disks.
            Select a volume to confirm its role.
          </Hint>
        )}
        {volumes.some((volume) => volume.ceiling?.by_size) && <Hint>* {BY_SIZE}</Hint>}
        {volumes.some((volume) => belongsElsewhere(volume, sids)) && (
          <Hint>Findings on other SIDs' volumes are not marked here. The host's own page shows them all.</Hint>
        )}
        <AseLayouts host={host} sids={sids} select={select} />
      </Stack>
    </>
  );
}

export function ViewToggle() {
  const url = useUrlState();
  return (
    <SegmentedControl
      size="xs"
      aria-label="View"
      data={[
        { value: "diagram", label: "Diagram" },
        { value: "table", label: "Table" },
      ]}
      value={url.get("view") === "table" ? "table" : "diagram"}
      onChange={(view) => url.set({ view: view === "table" ? view : null }, { replace: true })}
    />
  );
}
