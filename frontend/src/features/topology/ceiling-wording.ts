import type { Schemas } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";

export type Ceiling = Schemas["CeilingView"];
type Scope = Schemas["LimitView"]["scope"];

export const SCOPES: Record<Scope, string> = {
  disk: "Disks",
  "vm-uncached": "VM, uncached",
  "vm-cached": "VM, cached",
  "write-accelerator": "Write Accelerator",
  share: "Share",
  declared: "As declared",
};

const SHORT_SCOPES: Record<Scope, string> = {
  disk: "disks",
  "vm-uncached": "VM",
  "vm-cached": "VM",
  "write-accelerator": "WA",
  share: "share",
  declared: "declaration",
};

export const BY_SIZE = "This is based only on the disk sizes. A higher performance tier is not visible.";

export const formatIops = (iops: number) => iops.toLocaleString("en");

/** Azure counts a megabyte as a million bytes. */
export const formatMbps = (bytesPerSecond: number) => Math.round(bytesPerSecond / 1e6).toLocaleString("en");

export const doubtOf = ({ iops, throughput }: Ceiling) => iops.unknown ?? throughput.unknown;

/** Whether the figures of the VM's size are what is lacking. */
export const lacksSize = ({ iops, throughput }: Ceiling) =>
  [...iops.limits, ...throughput.limits].some(({ scope, value }) => scope.startsWith("vm-") && value === null);

const shortIops = (iops: number) => (iops < 1000 ? iops : `${Number((iops / 1000).toFixed(1))}k`);

/** The asterisk leads to BY_SIZE. */
export function figures(ceiling: Ceiling) {
  const { iops, throughput, by_size: bySize } = ceiling;
  const known = joined([
    !!iops.value && `${shortIops(iops.value)} IOPS`,
    !!throughput.value && `${formatMbps(throughput.value)} MB/s`,
  ]);
  return known && joined([doubtOf(ceiling) && "≤ ", known, bySize && "*"], "");
}

/** What sets either figure. The selection tells them apart. */
export function binding(ceiling: Ceiling) {
  if (doubtOf(ceiling)) return "limit unknown";
  const scopes = new Set(
    [...ceiling.iops.bound_by, ...ceiling.throughput.bound_by].map((scope) => SHORT_SCOPES[scope]),
  );
  return `set by ${[...scopes].join(", ")}`;
}
