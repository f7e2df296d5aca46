import { useLocalStorage } from "@mantine/hooks";
import { Link } from "react-router";
import { useAbout } from "@/shared/api/overview";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { keysOf } from "@/shared/lib/labels";
import { Notice } from "@/shared/ui/notice";
import { TextButton } from "@/shared/ui/text-button";
import { useStepsTaken } from "./api";
import { STEPS } from "./steps";

/** Keeps the guide in view after the first host has come, until every step is taken or the reader has had enough. */
export function FirstStepsReminder() {
  const [dismissed, setDismissed] = useLocalStorage({
    key: "diskscape-first-steps-dismissed",
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const hasAll = useHasRoleEverywhere("viewer");
  const isWanted = useAbout().data?.demo === false && hasAll && !dismissed;
  const taken = useStepsTaken(isWanted).data;
  const names = keysOf(STEPS);
  const left = names.filter((name) => !taken?.[name]);
  // Whoever began with an agent has no need to import a host.
  const next = left.find((name) => name !== "imported" || !taken?.enrolled);
  if (!isWanted || !taken || !next) return null;
  return (
    <div data-screen-only>
      <Notice tone="info" title={`First steps: ${names.length - left.length} of ${names.length} done.`}>
        Next: {STEPS[next].title} · <Link to="/start">See all steps</Link> ·{" "}
        <TextButton onClick={() => setDismissed(true)}>Dismiss</TextButton>
      </Notice>
    </div>
  );
}
