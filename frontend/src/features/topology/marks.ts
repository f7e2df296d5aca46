import type { Disk, Finding } from "@/shared/api/types";
import { type Level, levelOf, WORST_FIRST, worstFirst } from "@/shared/lib/waived";

/** A fault, in the few words that fit on a disk. `cache` says that the cache setting itself is wrong. */
export type Mark = { severity: Level; text: string; cache: boolean };

const CACHE_RULES = ["cache-setting", "cache-mixed", "os-disk-cache"];
const SHORT_TITLES: Record<string, string> = {
  "write-accelerator-missing": "No Write Accelerator",
  "on-os-disk": "Holds data or log",
  "on-temporary-disk": "Holds database files",
  "disk-unmapped": "Not traced to Azure",
};

export const worstOf = (findings: { severity: Level; waived?: boolean }[]) =>
  WORST_FIRST.find((level) => findings.some((finding) => levelOf(finding) === level));

export function marksOf(disk: Disk | null, findings: Finding[]): Mark[] {
  if (!disk) return [];
  const marks = findings
    .filter((finding) => finding.disk_keys.includes(disk.key))
    // Of the notes, only those about the disk's own setting or identity are worth a mark.
    .filter(({ severity, rule }) => severity !== "info" || CACHE_RULES.includes(rule) || rule === "disk-unmapped")
    .map((finding): Mark => {
      const { rule } = finding;
      const severity = levelOf(finding);
      // A held finding tells of earlier evidence, so the setting that is shown may not be the wrong one.
      if (finding.held_reason) return { severity, cache: false, text: "Earlier fault still open" };
      const cache = CACHE_RULES.includes(rule);
      const expected = cache && finding.fix_caching[disk.key];
      return { severity, cache, text: expected ? `Expected ${expected}` : (SHORT_TITLES[rule] ?? finding.title) };
    })
    .map((mark) => (mark.severity === "waived" ? { ...mark, text: `Waived: ${mark.text}` } : mark))
    .toSorted(worstFirst);
  return marks.filter((mark, index) => marks.findIndex((other) => other.text === mark.text) === index);
}
