import { SegmentedControl } from "@mantine/core";
import { useUrlState } from "@/shared/lib/use-url-state";

const SPANS = { 7: "7 days", 30: "30 days", 90: "90 days", 365: "1 year", 1825: "5 years" };

export const useDays = () => Number(useUrlState().oneOf<string>("days", SPANS) ?? 90);

/** Writes `days` in the URL. */
export function SpanChoice() {
  const url = useUrlState();
  return (
    <SegmentedControl
      size="xs"
      aria-label="Time span"
      data={Object.entries(SPANS).map(([value, label]) => ({ value, label }))}
      value={String(useDays())}
      onChange={(days) => url.set({ days }, { replace: true })}
    />
  );
}
