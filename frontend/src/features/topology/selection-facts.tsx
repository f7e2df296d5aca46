import type { Disk, HostDetail, Share } from "@/shared/api/types";
import { declaredFacts } from "@/shared/lib/declared";
import { formatBytes, joined } from "@/shared/lib/format";
import { Facts } from "@/shared/ui/facts";
import { Said } from "@/shared/ui/said";
import { formatIops, formatMbps } from "./ceiling-wording";
import { shareService } from "./shares";
import { peakGauge, spaceGauge, type Usage, useUsage } from "./usage";
import type { Selected } from "./use-selection";
import { isDiskGroup, type Volume } from "./volumes";
import {
  diskCache,
  diskName,
  diskSlot,
  layerStack,
  roleLabel,
  roleNotes,
  sourceTitle,
  storageType,
  striping,
} from "./wording";

const sourceOf = ({ graph, key }: Selected) => graph.sources.find((source) => source.key === key);

/** The selected volume, or the only one that the selection leads to. */
export function volumeOf({ graph, chain }: Selected): Volume | undefined {
  const volumes = graph.devices.flatMap((device) => device.volumes).filter((volume) => chain.volumes.has(volume.key));
  return volumes.length === 1 ? volumes[0] : undefined;
}

export function selectionTitle(selected: Selected) {
  const { kind, key } = selected;
  const source = kind === "source" && sourceOf(selected);
  if (source) return sourceTitle(source);
  if (kind === "group") return `Volume group ${key}`;
  const volume = volumeOf(selected);
  if (volume && isDiskGroup(volume)) return `Disk group ${volume.key}`;
  // A mount point needs no word before it. Other keys do: LUN 1 is also the name of a disk.
  return kind === "mount" && volume?.mount ? key : `Volume ${key}`;
}

export function SelectionFacts({ selected }: { selected: Selected }) {
  const { kind, graph, chain, host } = selected;
  const usageOf = useUsage(host.id);
  const disk = kind === "source" && sourceOf(selected)?.disk;
  const share = kind === "source" && sourceOf(selected)?.share;
  const volume = (kind === "mount" || kind === "volume") && volumeOf(selected);
  const volumes = [...chain.volumes].join(", ") || "none";
  const disks = graph.sources.flatMap((source) => (chain.sources.has(source.key) && source.disk) || []);
  const facts = disk
    ? { ...diskItems(disk), Volumes: volumes }
    : share
      ? { ...shareItems(share), Volumes: volumes }
      : volume
        ? { ...volumeItems(volume, host), ...usageItems(volume, usageOf(volume)) }
        : { Volumes: volumes, Disks: slots(disks) };
  return <Facts items={{ Host: host.name, ...facts }} />;
}

const usageItems = (volume: Volume, { space, peak }: Usage) => ({
  Space: space && spaceGauge(space)?.title,
  Load: peak && peakGauge(peak, volume).title,
});

const slots = (disks: Disk[]) => disks.map(diskSlot).join(", ").replaceAll(", LUN ", ", ");

const rates = (iops?: number | null, mbps?: number | null) =>
  joined([!!iops && `${formatIops(iops)} IOPS`, !!mbps && `${mbps} MB/s`]);

const diskItems = (disk: Disk) => ({
  "Azure disk": diskName(disk),
  Type: joined([storageType(disk), disk.tier, formatBytes(disk.size_bytes)]),
  "Host cache": joined([diskCache(disk), disk.write_accelerator && "Write Accelerator on"]),
  Limits: joined([rates(disk.iops, disk.mbps), disk.limits_by_size && "by its size only"]),
  Burst: rates(disk.burst_iops, disk.burst_mbps),
  Note: disk.note,
});

/** Azure's portal gives a share's throughput in MiB/s, and SAP its minimum in MB/s. */
const throughput = (rate: number) => `${formatMbps(rate)} MB/s (${Number((rate / 2 ** 20).toFixed(1))} MiB/s)`;

const shareItems = (share: Share) => ({
  Share: joined([shareService(share), share.name, formatBytes(share.size_bytes ?? null)]),
  "Service level": joined([share.service_level, share.qos && `${share.qos === "auto" ? "automatic" : "manual"} QoS`]),
  Throughput: joined([!!share.bytes_per_s && throughput(share.bytes_per_s), rates(share.iops)]),
  Zone: share.zone,
  "In Azure": share.resource_id ?? share.unknown ?? (!share.name && "not read"),
});

const KNOWN_BY = {
  header: "the ASM headers of its disks",
  label: "the labels of its disks",
  "disk name": "the names of its disks in Azure, which is a guess",
};

function volumeItems(volume: Volume, host: HostDetail) {
  const { declared, shares, segments, disks } = volume;
  const isGroup = isDiskGroup(volume);
  const declaration = host.declarations.find((each) => each.volume === volume.key);
  const layouts = segments.map(
    (segment) => `${striping(segment)} on ${slots(disks.filter((disk) => segment.disk_keys.includes(disk.key)))}`,
  );
  return {
    Role: joined([roleLabel(volume), volume.sids.join(", "), roleNotes(volume)]) || "none recognised",
    [volume.mount ? "File system" : "Kind"]: joined([
      isGroup ? "Oracle ASM disk group" : volume.kind,
      formatBytes(volume.size_bytes),
      volume.source,
    ]),
    Layers: layerStack(volume),
    [isGroup ? "Members" : segments.length > 1 ? "Segments" : "Layout"]:
      (!isGroup && layouts.join("; then ")) || slots(disks),
    "Identified by": isGroup && (volume.known_by ? KNOWN_BY[volume.known_by] : "nothing: these disks name no group"),
    // The ceiling tells why a share is not known.
    ...(shares[0]?.name && { ...shareItems(shares[0]), "In Azure": null }),
    Declared: declared && declaredFacts(declared),
    "Declared by": declared && declaration && <Said by={declaration.made_by} at={declaration.made_at} />,
  };
}
