import { useUrlState } from "@/shared/lib/use-url-state";
import type { Design, PlanQuery } from "./api";

const FIELDS = [
  ...["vm_size", "disk", "count", "caching", "block_kib"],
  ...["stripe_kib", "write_accelerator", "size_gib", "iops", "mbps"],
];

export const NO_CHANGES = Object.fromEntries(FIELDS.map((field) => [field, null]));

/** What was changed from the starting point. It lives in the URL, so that a plan has a link. The server checks it. */
export function useDesign() {
  const url = useUrlState();
  const changes = Object.fromEntries(FIELDS.map((field) => [field, url.get(field)])) as PlanQuery;
  return {
    changes,
    isChanged: Object.values(changes).some(Boolean),
    change: (field: keyof Design, value: unknown) => url.set({ [field]: String(value) }, { replace: true }),
    reset: () => url.set(NO_CHANGES),
  };
}
