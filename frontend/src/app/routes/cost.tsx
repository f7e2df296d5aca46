import { CostBySystem } from "@/features/cost/by-system";
import { Prices } from "@/features/cost/prices";
import { Savings } from "@/features/cost/savings";
import { ExportButtons } from "@/features/exports/export-buttons";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function CostRoute() {
  const tab = useUrlState().get("tab");
  return (
    <Page
      title="Cost"
      actions={tab !== "prices" && <ExportButtons list={tab === "savings" ? "savings" : "cost"} filters={{}} />}
    >
      <UrlTabs
        tabs={{
          systems: { label: "Systems", content: <CostBySystem /> },
          savings: { label: "Savings", content: <Savings /> },
          prices: { label: "Prices", content: <Prices /> },
        }}
      />
    </Page>
  );
}
