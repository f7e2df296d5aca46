import type { Disk, Schemas } from "@/shared/api/types";
import { formatBytes, joined, plural } from "@/shared/lib/format";
import { DATABASES, ROLES } from "@/shared/lib/labels";
import type { Source } from "./graph";
import { shareFolder, shareName, shareService } from "./shares";
import { isDiskGroup, isDiskSet, type Volume } from "./volumes";

const STORAGE_TYPES: Record<string, string> = {
  Premium_LRS: "Premium SSD",
  Premium_ZRS: "Premium SSD ZRS",
  PremiumV2_LRS: "Premium SSD v2",
  UltraSSD_LRS: "Ultra Disk",
  StandardSSD_LRS: "Standard SSD",
  StandardSSD_ZRS: "Standard SSD ZRS",
  Standard_LRS: "Standard HDD",
};

const KINDS: Record<Disk["kind"], string> = {
  data: "Data disk",
  os: "OS disk",
  resource: "Temporary disk",
  other: "Not an Azure disk",
  unmapped: "Unidentified",
};

const SLOTS = { os: "OS disk", resource: "Temporary", other: "No LUN", unmapped: "Unmapped" };

const LAYERS: Record<Schemas["Layer"]["kind"], string> = {
  lvm: "LVM",
  md: "md",
  luks: "LUKS",
  partition: "partition",
  multipath: "multipath",
  mapper: "device mapper",
};

export const storageType = ({ storage_type: type }: Disk) => type && (STORAGE_TYPES[type] ?? type);

export const diskName = (disk: Disk) => disk.name ?? KINDS[disk.kind];

export const diskSlot = (disk: Disk) => (disk.kind === "data" ? `LUN ${disk.lun}` : SLOTS[disk.kind]);

export const diskFacts = (disk: Disk) => joined([disk.tier ?? storageType(disk), formatBytes(disk.size_bytes)]);

/** null where Azure has no such setting. */
export const diskCache = (disk: Disk) =>
  disk.caching ?? (disk.kind === "resource" || disk.kind === "other" ? null : "unknown");

export const sourceTitle = ({ disk, share }: Source) =>
  disk ? joined([diskSlot(disk), disk.device]) : joined([shareService(share), shareName(share)]);

export function unmountedNote(disk: Disk) {
  if (!disk.device && disk.kind === "os") return "Known from Azure alone";
  if (!disk.device) return "Listed in Azure, but not matched to a device";
  return disk.content ? `No mount seen; holds ${disk.content}` : "No mount seen";
}

export function deviceName(volume: Volume) {
  const { key, kind, source, shares, lv, layers } = volume;
  if (shares[0]) return shareFolder(shares[0]) === "/" ? "whole share" : shareFolder(shares[0]);
  if (isDiskGroup(volume)) return "Oracle ASM";
  if (isDiskSet(volume)) return "layout unknown";
  return lv ?? layers[0]?.name ?? source?.replace("/dev/", "") ?? kind ?? key;
}

export function striping({ type, stripes, stripe_size: size }: Schemas["SegmentView"]) {
  const level = type !== "striped" && type !== "linear" && type;
  if (stripes && stripes > 1)
    return joined([level, size ? `${stripes} × ${formatBytes(size)}` : `${stripes} stripes`], " ");
  return type ?? "layout unknown";
}

export function deviceFacts(volume: Volume) {
  if (volume.shares.length) return "NFS export";
  if (isDiskGroup(volume)) return `over ${plural(volume.disks.length, "disk")}`;
  if (isDiskSet(volume)) return volume.use ? "grouped by role" : "grouped by size";
  if (!volume.source) return "no file system";
  const layouts = new Set(volume.segments.map(striping));
  const kinds = new Set(volume.layers.map((layer) => layer.kind));
  const laidOut = kinds.has("lvm") || kinds.has("md");
  const layout = layouts.size > 1 ? plural(volume.segments.length, "segment") : [...layouts][0];
  // Room is short: a RAID level implies md, and a partition beneath LVM or md says little.
  const implied = ["lvm", laidOut && "partition", layout?.startsWith("raid") && !kinds.has("lvm") && "md"];
  const named = [...kinds].filter((kind) => !implied.includes(kind));
  return joined([...named.map((kind) => LAYERS[kind]), laidOut && layout]) || (kinds.size ? "" : "whole disk");
}

export const layerStack = (volume: Volume) =>
  volume.layers.map(({ kind, name }) => `${LAYERS[kind]} ${name}`).join(" → ");

export const roleLabel = ({ database, roles }: Pick<Volume, "database" | "roles">) =>
  joined([database && DATABASES[database], roles.map((role) => ROLES[role]).join(", ")], " ");

/** What is to be said beside a role. */
export const roleNotes = (volume: Volume) =>
  joined([
    volume.suspected ? "suspected" : !!volume.confirmed_luns?.length && "confirmed",
    volume.holds_redo && !volume.roles.includes("log") && "with redo",
  ]);
