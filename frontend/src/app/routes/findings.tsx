import { FindingsList } from "@/features/findings/findings-list";
import { NotEvaluatedList } from "@/features/findings/not-evaluated";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function FindingsRoute() {
  return (
    <Page title="Findings">
      <UrlTabs
        tabs={{
          open: { label: "Open", content: <FindingsList /> },
          "not-evaluated": { label: "Not evaluated", content: <NotEvaluatedList /> },
        }}
      />
    </Page>
  );
}
