import type { Disk, Topology, Volume } from "@/shared/api/types";
import { keysOf, ROLES } from "@/shared/lib/labels";

/** Where a volume's blocks lie: a disk, or with no disk an NFS server. */
export type Source = { key: string; disk: Disk | null; server: string | null };

/** A block device or an export. Bind mounts give one several mounts. */
export type Device = { key: string; group: string | null; sourceKeys: string[]; mounts: [Volume, ...Volume[]] };

export type Graph = { sources: Source[]; devices: Device[] };

const STRICTNESS = keysOf(ROLES);

export const belongsElsewhere = (volume: Volume, sids: string[] | undefined) =>
  !!sids && volume.sids.length > 0 && !volume.sids.some((sid) => sids.includes(sid));

/** Logs first, as they matter most; other systems' volumes last. Sources follow their devices. */
export function buildGraph(topology: Topology, sids?: string[]): Graph {
  const rank = (volume: Volume) =>
    (belongsElsewhere(volume, sids) ? 100 : 0) + STRICTNESS.indexOf(volume.role ?? "other");
  const volumes = topology.volumes.toSorted(
    (a, b) => rank(a) - rank(b) || a.mount.localeCompare(b.mount, "en", { numeric: true }),
  );
  const sources = new Map<string, Source>();
  const devices = new Map<string, Device>();
  for (const volume of volumes) {
    const own = sourcesOf(volume);
    for (const source of own) sources.set(source.key, source);
    const sourceKeys = own.map((source) => source.key);
    const key = volume.nfs ? volume.source : (volume.layers[0]?.name ?? sourceKeys[0] ?? volume.source);
    const device = devices.get(key);
    if (device) device.mounts.push(volume);
    else devices.set(key, { key, group: volume.vg, sourceKeys, mounts: [volume] });
  }
  for (const disk of topology.disks) sources.set(disk.key, diskSource(disk));
  return { sources: [...sources.values()], devices: [...devices.values()] };
}

const diskSource = (disk: Disk): Source => ({ key: disk.key, disk, server: null });

function sourcesOf(volume: Volume): Source[] {
  if (!volume.nfs) return volume.disks.map(diskSource);
  const server = volume.source.split(":/")[0] ?? volume.source;
  return [{ key: `nfs-${server}`, disk: null, server }];
}
