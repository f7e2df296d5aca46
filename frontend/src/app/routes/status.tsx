import { OwnStatus } from "@/features/status/own-status";
import { Page } from "@/shared/ui/page";

export default function StatusRoute() {
  return (
    <Page title="Status">
      <OwnStatus />
    </Page>
  );
}
