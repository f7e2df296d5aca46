import type { Device, Graph, Source } from "./graph";
import type { Volume } from "./volumes";

export type Box = { top: number; height: number };
type Placed<Item> = Box & { item: Item };

/**
 * Devices on exactly the same sources meet at one point. That saves an edge per pair, and unlike a node for the
 * whole volume group, it never ties a volume to a disk that is not its own.
 */
type Junction = { y: number; sources: Placed<Source>[]; devices: Placed<Device>[] };

export type Layout = {
  height: number;
  sources: Placed<Source>[];
  groups: Placed<string>[];
  junctions: Junction[];
  devices: Placed<Device>[];
  volumes: (Placed<Volume> & { device: Placed<Device> })[];
};

export const NODE_HEIGHT = 38;
// A volume has two more lines: its ceiling, and its used space with its recent peak.
const VOLUME_HEIGHT = 69;
const GAP = 4;
const BAND_GAP = 14;
const PITCH = VOLUME_HEIGHT + GAP;
// A volume over many disks stays near the first of them, so that both fit on one screen.
const FURTHEST_DROP = 2 * PITCH;

export const middle = (box: Box) => box.top + box.height / 2;
const bottom = (boxes: Box[]) => Math.max(...boxes.map((box) => box.top + box.height));

export function layOut(graph: Graph, heightOf: (source: Source) => number): Layout {
  const layout: Layout = { height: 0, sources: [], groups: [], junctions: [], devices: [], volumes: [] };
  let top = 0;
  for (const band of bands(graph)) {
    const { sources, junctions } = placeBand(band, top, heightOf);
    const devices = junctions.flatMap((junction) => junction.devices);
    const volumes = devices.flatMap((device) =>
      device.item.volumes.map((item, index) => ({
        item,
        device,
        top: device.top + index * PITCH,
        height: VOLUME_HEIGHT,
      })),
    );
    layout.sources.push(...sources);
    layout.junctions.push(...junctions);
    layout.devices.push(...devices);
    layout.volumes.push(...volumes);
    layout.groups.push(...placeGroups(devices));
    layout.height = bottom([...sources, ...volumes]);
    top = layout.height + (devices.length ? BAND_GAP : GAP);
  }
  return layout;
}

/** Parts that share neither a source nor a volume group. No edge leaves its band. */
function bands(graph: Graph): Graph[] {
  const left = new Set(graph.devices);
  const byKey = new Map(graph.sources.map((source) => [source.key, source]));
  const found: Graph[] = [];
  for (const first of left) {
    const members = new Set([first]);
    for (const member of members) {
      left.delete(member);
      for (const other of left) if (touch(member, other)) members.add(other);
    }
    const devices = [...members];
    const groups = devices.map((device) => device.group);
    devices.sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group));
    const keys = new Set(devices.flatMap((device) => device.sourceKeys));
    found.push({ devices, sources: [...keys].flatMap((key) => byKey.get(key) ?? []) });
    for (const key of keys) byKey.delete(key);
  }
  return [...found, ...[...byKey.values()].map((source) => ({ sources: [source], devices: [] }))];
}

const touch = (a: Device, b: Device) =>
  (a.group !== null && a.group === b.group) || a.sourceKeys.some((key) => b.sourceKeys.includes(key));

function placeBand(band: Graph, top: number, heightOf: (source: Source) => number) {
  const bundles = new Map<string, Device[]>();
  for (const device of band.devices) {
    const key = JSON.stringify([device.group, device.sourceKeys]);
    bundles.set(key, [...(bundles.get(key) ?? []), device]);
  }

  const sources: Placed<Source>[] = [];
  const junctions: Junction[] = [];
  let nextSource = top;
  let nextDevice = top;

  function placeSources(items: Source[]) {
    for (const item of items) {
      sources.push({ item, top: nextSource, height: heightOf(item) });
      nextSource += heightOf(item) + GAP;
    }
  }

  for (const members of bundles.values()) {
    const isOwn = (source: Source) => members[0]?.sourceKeys.includes(source.key);
    const fresh = band.sources.filter((source) => isOwn(source) && !sources.some(({ item }) => item === source));
    if (fresh.length) nextSource = Math.max(nextSource, nextDevice);
    placeSources(fresh);
    const own = sources.filter(({ item }) => isOwn(item));
    const start = own[0]?.top ?? nextDevice;
    const rows = members.reduce((sum, device) => sum + device.volumes.length, 0);
    const spare = own.length ? bottom(own) - start - (rows * PITCH - GAP) : 0;
    nextDevice = Math.max(nextDevice, start + Math.min(Math.max(spare / 2, 0), FURTHEST_DROP));
    const y = nextDevice + VOLUME_HEIGHT / 2;
    const devices = members.map((item) => {
      const placed = { item, top: nextDevice, height: VOLUME_HEIGHT };
      nextDevice += item.volumes.length * PITCH;
      return placed;
    });
    junctions.push({ y, sources: own, devices });
  }
  if (band.devices.length === 0) placeSources(band.sources);
  return { sources, junctions };
}

/** A group reaches from its first volume to its last. */
function placeGroups(devices: Placed<Device>[]): Placed<string>[] {
  const groups = new Map<string, Placed<string>>();
  for (const { item, top, height } of devices) {
    if (item.group === null) continue;
    const first = groups.get(item.group)?.top ?? top;
    groups.set(item.group, { item: item.group, top: first, height: top + height - first });
  }
  return [...groups.values()];
}
