import { Anchor } from "@mantine/core";
import type { HostDetail, Role, Schemas } from "@/shared/api/types";
import { formatBytes, joined, plural } from "@/shared/lib/format";
import { keysOf } from "@/shared/lib/labels";
import { DataTable } from "@/shared/ui/data-table";
import { Fold } from "@/shared/ui/fold";
import { Hint } from "@/shared/ui/page";
import type { Select } from "./use-selection";
import { allVolumes } from "./volumes";
import { deviceName, diskCache } from "./wording";

type Folder = Schemas["AseFolderView"];

/** In the order in which they are shown. */
const AREAS = {
  home: "Binaries",
  data: "Data",
  log: "Log",
  system: "System databases",
  temp: "Temporary databases",
  "hadr-queue": "HADR queue (repdata)",
  backup: "Backups",
} satisfies Partial<Record<Role, string>>;

const ORDER: Role[] = keysOf(AREAS);
const rank = ({ role }: Folder) => (ORDER.includes(role) ? ORDER.indexOf(role) : ORDER.length);

type Props = { host: HostDetail; sids?: string[]; select: Select };

/** Each ASE installation's folders, and the volume beneath each. */
export function AseLayouts({ host, sids, select }: Props) {
  const folders = (host.topology?.ase_folders ?? []).filter(({ sid }) => !sids || !sid || sids.includes(sid));
  return [...new Set(folders.map(({ sid }) => sid))].map((sid) => (
    <AseLayout
      key={sid}
      host={host}
      sid={sid}
      folders={folders.filter((folder) => folder.sid === sid)}
      select={select}
    />
  ));
}

function AseLayout({ host, sid, folders, select }: Omit<Props, "sids"> & { sid: string | null; folders: Folder[] }) {
  const title = sid ? `ASE layout of ${sid}` : "ASE layout";
  const onOthers = folders.filter((folder) => !folder.is_mount_point).length;
  const unseen = keysOf(AREAS).filter((role) => !folders.some((folder) => folder.role === role));
  const volumes = host.topology ? allVolumes(host.topology) : [];
  const rows = folders
    .toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path, "en", { numeric: true }))
    .map((folder) => ({
      id: folder.path,
      ...folder,
      volume: volumes.find(({ mount }) => mount === folder.mount),
    }));
  const separation = onOthers ? `${onOthers} without a separate file system` : "each on its own file system";
  return (
    <Fold summary={`${title}: ${plural(folders.length, "folder")}, ${separation}`} open={onOthers > 0}>
      <DataTable
        label={title}
        rows={rows}
        columns={{
          Area: ({ role }) => (AREAS as Partial<Record<Role, string>>)[role] ?? role,
          Folder: ({ path }) => path,
          Volume: ({ mount, is_mount_point: isOwn, volume }) => (
            <>
              {!isOwn && <strong>{mount ? `Is on ${mount} ` : "Not known"}</strong>}
              {volume ? (
                <Anchor
                  component="button"
                  inherit
                  ta="left"
                  onClick={() => select({ hostId: host.id, kind: "mount", key: volume.key })}
                >
                  {joined([volume.vg, deviceName(volume)], "/")}
                </Anchor>
              ) : (
                isOwn && "Not on a disk or NFS"
              )}
            </>
          ),
          "Host cache": ({ volume }) => joined([...new Set(volume?.disks.map(diskCache))], ", ") || "–",
          "Device files": ({ file_count: count, file_bytes: bytes }) =>
            count === null ? <Hint>not listed</Hint> : joined([String(count), count > 0 && formatBytes(bytes)]),
        }}
      />
      {unseen.length > 0 && <Hint>Not seen: {unseen.map((role) => AREAS[role]).join(", ")}.</Hint>}
    </Fold>
  );
}
