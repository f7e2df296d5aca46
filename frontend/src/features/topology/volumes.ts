import type { FileSystem, Finding, HostDetail, Schemas, Topology } from "@/shared/api/types";
import { volumeKeyOf } from "@/shared/lib/selection";

/** A volume of any kind, named on its host by `key`. Only a file system has a mount point and a source. */
export type Volume = Required<Schemas["VolumeView"]> &
  Partial<Pick<FileSystem, "mount" | "source">> &
  Partial<Pick<Schemas["DiskGroupView"], "known_by" | "holds_redo">> &
  Partial<Pick<Schemas["DiskSetView"], "use" | "confirmed_luns">> & {
    /** In words: xfs, disk group, raw device. */
    kind: string | null;
  };

const DISK_GROUP = "disk group";
const RAW_DEVICE = "raw device";
const DISK_SET = "suspected";

/** The server sends every field, also those that its schema calls optional because they have a default. */
export const allVolumes = ({
  volumes,
  disk_groups: groups = [],
  raw_devices: rawDevices = [],
  disk_sets: sets = [],
}: Topology) =>
  [
    ...volumes.map((volume) => ({ ...volume, kind: volume.fs_type })),
    ...groups.map((volume) => ({ ...volume, kind: DISK_GROUP })),
    ...rawDevices.map((volume) => ({ ...volume, kind: RAW_DEVICE })),
    ...sets.map((volume) => ({ ...volume, kind: DISK_SET })),
  ] as Volume[];

export const isDiskGroup = (volume: Volume) => volume.kind === DISK_GROUP;

export const isRawDevice = (volume: Volume) => volume.kind === RAW_DEVICE;

/** Disks that only Azure has seen. */
export const isDiskSet = (volume: Volume) => volume.kind === DISK_SET;

/** A raw device is its disk, so it also owns the findings that name only that. */
export function isOn(finding: Finding, volume: Volume) {
  const key = volumeKeyOf(finding);
  if (key) return key === volume.key;
  return isRawDevice(volume) && volume.disks.some((disk) => finding.disk_keys.includes(disk.key));
}

export const isUnjudged = ({ key }: Volume, host: HostDetail) =>
  host.not_evaluated.some(
    ({ blinds: affectsStatus, mounts, volumes = [] }) =>
      affectsStatus && (volumes.includes(key) || mounts.includes(key)),
  );

export const belongsElsewhere = (volume: Volume, sids: string[] | undefined) =>
  !!sids && volume.sids.length > 0 && !volume.sids.some((sid) => sids.includes(sid));
