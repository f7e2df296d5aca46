import { useWaivers } from "@/shared/api/waivers";
import { Section } from "@/shared/ui/page";
import { WaiverTable } from "./waiver-table";

/** Those that were refused or are over too, which a finding's card and a checklist leave out. */
export function WaiverHistory(of: { finding_id: number } | { system_id: number }) {
  const { items = [], total = 0 } = useWaivers(of).data ?? {};
  if (total === 0) return null;
  return (
    <Section title="Waivers" about={total > items.length && `The first ${items.length} of ${total}.`}>
      <WaiverTable waivers={items} readOnly />
    </Section>
  );
}
