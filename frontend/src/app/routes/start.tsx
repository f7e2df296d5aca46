import { Guide } from "@/features/first-steps/guide";
import { Page } from "@/shared/ui/page";

export function StartRoute() {
  return (
    <Page title="First steps">
      <Guide />
    </Page>
  );
}
