import type { Finding } from "@/shared/api/types";
import type { Selection } from "@/shared/lib/selection";
import type { Device, Graph } from "./graph";

/** Everything that lies above or beneath a selection, and the findings on any of it. */
export type Chain = { sources: Set<string>; devices: Set<string>; mounts: Set<string>; findings: Set<number> };

/** null if the selected thing no longer exists. */
export function chainOf(
  graph: Graph,
  findings: Finding[],
  { kind, key }: Pick<Selection, "kind" | "key">,
): Chain | null {
  const carrying = (mount: string) =>
    graph.devices.filter((device) => device.mounts.some((each) => each.mount === mount));
  const above = (keys: string[]) =>
    graph.devices.filter((device) => device.sourceKeys.some((each) => keys.includes(each)));

  function through(devices: Device[], only: { sources?: string[]; mount?: string } = {}): Chain {
    const sources = new Set(only.sources ?? devices.flatMap((device) => device.sourceKeys));
    const mounts = new Set(
      only.mount ? [only.mount] : devices.flatMap((device) => device.mounts.map((each) => each.mount)),
    );
    const related = findings.filter(
      (each) => (each.mount && mounts.has(each.mount)) || each.disk_keys.some((disk) => sources.has(disk)),
    );
    return {
      sources,
      mounts,
      devices: new Set(devices.map((device) => device.key)),
      findings: new Set(related.map((each) => each.id)),
    };
  }

  if (kind === "finding") {
    const finding = findings.find((each) => String(each.id) === key);
    if (!finding) return null;
    const { mount, disk_keys: disks } = finding;
    const chain = through(mount ? carrying(mount) : above(disks), {
      sources: disks.length ? disks : undefined,
      mount: mount ?? undefined,
    });
    return { ...chain, findings: new Set([finding.id]) };
  }
  if (kind === "source") {
    return graph.sources.some((source) => source.key === key) ? through(above([key]), { sources: [key] }) : null;
  }
  const devices =
    kind === "mount"
      ? carrying(key)
      : graph.devices.filter((device) => (kind === "group" ? device.group : device.key) === key);
  return devices.length ? through(devices, { mount: kind === "mount" ? key : undefined }) : null;
}
