import type { Severity } from "@/shared/api/types";

/** How loudly a finding is shown. A waived one keeps its severity, but raises no alarm. */
export type Level = Severity | "waived";

export const WORST_FIRST: Level[] = ["critical", "warning", "waived", "info"];

type Graded = { severity: Level; waived?: boolean };

export const levelOf = ({ severity, waived }: Graded): Level => (waived ? "waived" : severity);

export const worstFirst = (a: Graded, b: Graded) => WORST_FIRST.indexOf(levelOf(a)) - WORST_FIRST.indexOf(levelOf(b));
