import { Stack } from "@mantine/core";
import { plural } from "@/shared/lib/format";
import { Fold } from "@/shared/ui/fold";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import type { Tone } from "@/shared/ui/status-badge";
import type { HostVerdict } from "./api";

const TONES: Record<HostVerdict["answer"], Tone> = {
  throttled: "warning",
  slow: "warning",
  unknown: "unknown",
  calm: "ok",
};
const MOST_UNFOLDED = 3;

/** The worst come first, so what is folded away is never worse than what is shown. */
export function Verdicts({ hosts, named }: { hosts: HostVerdict[]; named: boolean }) {
  const notices = hosts.map(({ id, name, answer, text, doubts }) => (
    <Notice key={id} tone={TONES[answer]} title={named ? `${name}:` : undefined}>
      {text}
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
