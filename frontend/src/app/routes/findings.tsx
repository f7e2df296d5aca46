import { ExportButtons } from "@/features/exports/export-buttons";
import { FindingsList } from "@/features/findings/findings-list";
import { NotEvaluatedList } from "@/features/findings/not-evaluated";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function FindingsRoute() {
  return (
    <Page title="Findings">
      <UrlTabs
        tabs={{
          open: {
            label: "Open",
            content: <FindingsList actions={(filters) => <ExportButtons list="findings" filters={filters} />} />,
          },
          "not-evaluated": { label: "Not evaluated", content: <NotEvaluatedList /> },
        }}
      />
    </Page>
  );
}
