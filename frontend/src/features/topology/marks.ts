import type { Rule } from "@/shared/api/rules";
import type { Finding } from "@/shared/api/types";
import { type Level, levelOf, WORST_FIRST, worstFirst } from "@/shared/lib/waived";
import type { Source } from "./graph";
import { isOn } from "./volumes";

/** A fault, in the few words that fit on a disk or a share. `cache` says that the cache setting itself is wrong. */
export type Mark = { severity: Level; text: string; cache: boolean };

export const worstOf = (findings: { severity: Level; waived?: boolean }[]) =>
  WORST_FIRST.find((level) => findings.some((finding) => levelOf(finding) === level));

export function marksOf(source: Source, findings: Finding[], rules: Rule[] = []): Mark[] {
  const { disk } = source;
  // A finding names the disks at fault, but never a share: there, those of its volumes stand in.
  const isOwn = (finding: Finding) =>
    source.disk ? finding.disk_keys.includes(source.key) : source.volumes.some((volume) => isOn(finding, volume));
  const marks = findings
    .filter(isOwn)
    .flatMap((finding): Mark[] => {
      const severity = levelOf(finding);
      const words = rules.find(({ id }) => id === finding.rule)?.disk_mark;
      const expected = finding.fix_caching[source.key];
      // A fix that changes something else repeats the present cache setting.
      const cache = !words && !!expected && expected !== disk?.caching;
      // Of the notes, only those about the disk's own setting or identity are worth a mark.
      if (finding.severity === "info" && !cache && !words) return [];
      // A held finding tells of earlier evidence, so the setting that is shown may not be the wrong one.
      if (finding.held_reason) return [{ severity, cache: false, text: "Earlier finding still open" }];
      return [{ severity, cache, text: cache ? `Expected ${expected}` : (words ?? finding.title) }];
    })
    .map((mark) => (mark.severity === "waived" ? { ...mark, text: `Waived: ${mark.text}` } : mark))
    .toSorted(worstFirst);
  return marks.filter((mark, index) => marks.findIndex((other) => other.text === mark.text) === index);
}
