import type { Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";

export type Ceiling = Schemas["CeilingView"];
type Scope = Schemas["LimitView"]["scope"];

export const SCOPES: Record<Scope, string> = {
  disk: "Disks",
  "vm-uncached": "VM, uncached",
  "vm-cached": "VM, cached",
  "write-accelerator": "Write Accelerator",
};

const SHORT_SCOPES: Record<Scope, string> = {
  disk: "disks",
  "vm-uncached": "VM",
  "vm-cached": "VM",
  "write-accelerator": "WA",
};

export const BY_SIZE = "From the disks' sizes alone. A raised performance tier would not show.";

export const formatIops = (iops: number) => iops.toLocaleString("en");

/** Azure counts a megabyte as a million bytes. */
export const formatMbps = (bytesPerSecond: number) => Math.round(bytesPerSecond / 1e6).toLocaleString("en");

export const doubtOf = ({ iops, throughput }: Ceiling) => iops.unknown ?? throughput.unknown;

/** Whether the figures of the VM's size are what is lacking. */
export const lacksSize = ({ iops, throughput }: Ceiling) =>
  [...iops.limits, ...throughput.limits].some(({ scope, value }) => scope !== "disk" && value === null);

const shortIops = (iops: number) => (iops < 1000 ? iops : `${Number((iops / 1000).toFixed(1))}k`);

export const figures = ({ iops, throughput, by_size }: Ceiling) =>
  joined([
    !!iops.value && `${shortIops(iops.value)} IOPS`,
    !!throughput.value && `${formatMbps(throughput.value)} MB/s`,
  ]) + (by_size && (iops.value || throughput.value) ? "*" : "");

/** One name where the same limit binds both figures, else one for each, in their order. */
export const binding = ({ iops, throughput }: Ceiling) =>
  [
    ...new Set(
      [iops, throughput].map(({ bound_by }) => [...new Set(bound_by.map((scope) => SHORT_SCOPES[scope]))].join("+")),
    ),
  ].join(", ");

/** For one line of the diagram, which has room for only one figure beside "limit unknown". */
export function shortCeiling(ceiling: Ceiling) {
  if (!doubtOf(ceiling)) return `${figures(ceiling)} (${binding(ceiling)})`;
  const { value } = ceiling.throughput;
  return joined(["limit unknown", !!value && `≤ ${formatMbps(value)} MB/s${ceiling.by_size ? "*" : ""}`], ", ");
}
