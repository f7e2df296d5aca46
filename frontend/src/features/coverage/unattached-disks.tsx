import { api, unwrap } from "@/shared/api/client";
import { usePaged } from "@/shared/api/use-paged";
import { formatBytes, joined } from "@/shared/lib/format";
import { DataTable } from "@/shared/ui/data-table";
import { EmptyState } from "@/shared/ui/empty-state";
import { Hint } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { EvidenceAge } from "@/shared/ui/time";

export function UnattachedDisks() {
  const list = usePaged(["coverage", "disks"], (query) =>
    unwrap(api.GET("/api/v1/coverage/unattached-disks", { params: { query } })),
  );
  return (
    <PagedList list={list} empty={<EmptyState title="No unattached disk has been found" />}>
      {(disks) => (
        <>
          <Hint>
            These disks are not attached to a VM, but Azure still charges for them. They may hold data that someone
            needs.
          </Hint>
          <DataTable
            label="Unattached disks"
            rows={disks.map((disk) => ({ ...disk, id: disk.resource_id }))}
            columns={{
              Disk: (disk) => <strong title={disk.resource_id}>{disk.name}</strong>,
              Size: (disk) => formatBytes(disk.size_gib && disk.size_gib * 2 ** 30),
              Type: (disk) => joined([disk.storage_type, disk.tier]),
              "Resource group": (disk) => disk.resource_group,
              Region: (disk) => disk.location,
              Seen: (disk) => <EvidenceAge at={disk.observed_at} stale={disk.stale} />,
            }}
          />
        </>
      )}
    </PagedList>
  );
}
