import type { Schemas } from "@/shared/api/types";

type Step = NonNullable<Schemas["SubscriptionOut"]["step"]>;

/** What a sweep reads, in its order. */
export const SWEEP_STEPS: Record<Step, string> = {
  vms: "VMs",
  disks: "disks",
  network: "power states and network interfaces",
  shares: "NFS shares",
  "sap-center": "Azure Center for SAP solutions",
};
