import { Stack } from "@mantine/core";
import { plural } from "@/shared/lib/format";
import { Fold } from "@/shared/ui/fold";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import type { Tone } from "@/shared/ui/status-badge";
import type { HostVerdict } from "./api";

const TONES: Record<HostVerdict["answer"], Tone> = {
  "at-limit": "warning",
  slow: "warning",
  unknown: "unknown",
  "no-limit": "info",
  "not-the-disks": "ok",
};
const MOST_UNFOLDED = 3;

/** The worst come first, so what is folded away is never worse than what is shown. */
export function Verdicts({ hosts, named }: { hosts: HostVerdict[]; named: boolean }) {
  const notices = hosts.map(({ id, name, answer, text, advice, doubts }) => (
    <Notice key={id} tone={TONES[answer]} title={named ? `${name}:` : undefined}>
      {text}
      {advice.length > 0 && (
        <div>
          <strong>What would have helped:</strong> {advice.join(" ")}
        </div>
      )}
      {doubts.map((doubt) => (
        <Hint key={doubt}>{doubt}</Hint>
      ))}
    </Notice>
  ));
  return (
    <Stack component="section" aria-label="Verdict" gap={6}>
      {notices.slice(0, MOST_UNFOLDED)}
      {hosts.length > MOST_UNFOLDED && (
        <Fold summary={plural(hosts.length - MOST_UNFOLDED, "more host")}>{notices.slice(MOST_UNFOLDED)}</Fold>
      )}
    </Stack>
  );
}
