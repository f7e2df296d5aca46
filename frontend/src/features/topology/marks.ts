import type { Disk, Finding, Severity } from "@/shared/api/types";

/** A fault, in the few words that fit on a disk. `cache` says that the cache setting itself is wrong. */
export type Mark = { severity: Severity; text: string; cache: boolean };

const WORST_FIRST: Severity[] = ["critical", "warning", "info"];
const CACHE_RULES = ["cache-setting", "cache-mixed", "os-disk-cache"];
const SHORT_TITLES: Record<string, string> = {
  "write-accelerator-missing": "No Write Accelerator",
  "on-os-disk": "Holds data or log",
  "on-temporary-disk": "Holds database files",
  "disk-unmapped": "Not traced to Azure",
};

export const worstOf = (findings: { severity: Severity }[]) =>
  WORST_FIRST.find((severity) => findings.some((finding) => finding.severity === severity));

export function marksOf(disk: Disk | null, findings: Finding[]): Mark[] {
  if (!disk) return [];
  const marks = findings
    .filter((finding) => finding.disk_keys.includes(disk.key))
    // Of the notes, only those about the disk's own setting or identity are worth a mark.
    .filter(({ severity, rule }) => severity !== "info" || CACHE_RULES.includes(rule) || rule === "disk-unmapped")
    .map((finding): Mark => {
      const { severity, rule } = finding;
      // A held finding tells of earlier evidence, so the setting that is shown may not be the wrong one.
      if (finding.held_reason) return { severity, cache: false, text: "Earlier fault still open" };
      const cache = CACHE_RULES.includes(rule);
      const expected = cache && finding.fix_caching[disk.key];
      return { severity, cache, text: expected ? `Expected ${expected}` : (SHORT_TITLES[rule] ?? finding.title) };
    })
    .toSorted((a, b) => WORST_FIRST.indexOf(a.severity) - WORST_FIRST.indexOf(b.severity));
  return marks.filter((mark, index) => marks.findIndex((other) => other.text === mark.text) === index);
}
