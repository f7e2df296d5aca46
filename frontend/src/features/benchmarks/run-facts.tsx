import { formatBytes, joined } from "@/shared/lib/format";
import { DataTable } from "@/shared/ui/data-table";
import { Facts } from "@/shared/ui/facts";
import { Time } from "@/shared/ui/time";
import type { RunDetail } from "./api";
import { duration, megabytes, number } from "./wording";

export function RunFacts({ detail }: { detail: RunDetail }) {
  const { run, explanation } = detail;
  const side = (iops = 0, bytes = 0, latency?: { mean_us: number } | null) =>
    bytes > 0 &&
    joined([
      iops > 0 && `${number(iops)} IOPS`,
      `${megabytes(bytes)} (${number(bytes / 2 ** 20, 1)} MiB/s)`,
      latency && `${duration(latency.mean_us)} on average`,
    ]);
  return (
    <Facts
      items={{
        Time: <Time at={detail.ran_at} />,
        Workload: joined([detail.workload, detail.profile && `profile ${detail.profile}`, detail.warm && "warm cache"]),
        Tool: joined([joined([run.tool, run.version], " "), run.ioengine, run.direct && "direct I/O"]),
        Reads: side(run.read_iops, run.read_bytes_per_s, run.read_latency),
        Writes: side(run.write_iops, run.write_bytes_per_s, run.write_latency),
        "In flight": explanation.in_flight ? number(explanation.in_flight, explanation.in_flight < 10 ? 1 : 0) : null,
        Duration: run.seconds ? `${number(run.seconds, 1)} s` : null,
        "Test file": formatBytes(detail.size_bytes),
        "Added by": detail.added_by,
      }}
    />
  );
}

export function LayoutFacts({ detail }: { detail: RunDetail }) {
  const sources: Record<string, string> = { arm: "Azure Resource Manager", imds: "the VM's own metadata" };
  return (
    <Facts
      items={{
        Host: joined([detail.host, detail.sids.join(", ")]),
        VM: joined([detail.vm.name, detail.vm.size, detail.vm.location]),
        "Resource id": detail.vm.resource_id,
        Linux: joined([detail.vm.os_release, detail.vm.kernel]),
        Volume: joined([detail.mount, detail.file_system]),
        Striping: detail.striping,
        "Azure data from": sources[detail.source ?? ""] ?? "not available",
      }}
    />
  );
}

export function RunDisks({ detail: { disks, run } }: { detail: RunDetail }) {
  if (disks.length === 0) return null;
  const counts = (device: string | null) => run.devices?.find(({ name }) => `/dev/${name}` === device);
  const total = (device: string | null) => {
    const found = counts(device);
    return found ? `${number(found.read_ios)} / ${number(found.write_ios)}` : "not shown";
  };
  return (
    <DataTable
      label="Disks"
      minWidth={600}
      rows={disks.map((disk, id) => ({ ...disk, id }))}
      columns={{
        Disk: (disk) => joined([disk.label, disk.device !== disk.label && disk.device]),
        "Azure disk": (disk) => disk.name,
        Type: (disk) => joined([disk.kind, !!disk.size_gib && `${number(disk.size_gib)} GiB`]),
        "Host cache": (disk) => joined([disk.caching ?? "unknown", disk.write_accelerator && "Write Accelerator"]),
        Limits: (disk) =>
          disk.iops && disk.bytes_per_s ? `${number(disk.iops)} IOPS · ${megabytes(disk.bytes_per_s)}` : "unknown",
        "Reads / writes": disks.some((disk) => counts(disk.device)) && ((disk) => total(disk.device)),
      }}
    />
  );
}
