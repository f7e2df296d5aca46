import type { ReactNode } from "react";
import type { Severity } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { Fold } from "@/shared/ui/fold";

export const isNote = (finding: { severity: Severity }) => finding.severity === "info";

/** Info findings are folded away, so that a healthy system looks it. */
export function Notes({ count, open, children }: { count: number; open?: boolean; children: ReactNode }) {
  if (count === 0) return null;
  return (
    <Fold summary={`${plural(count, "info finding")}, with no effect on the status`} open={open}>
      {children}
    </Fold>
  );
}
