import { Link } from "react-router";
import { ExportButtons } from "@/features/exports/export-buttons";
import { FindingsTable } from "@/features/findings/findings-table";
import { LinkedFinding } from "@/features/findings/linked-finding";
import { NotEvaluatedList } from "@/features/findings/not-evaluated";
import { useFindingHistory } from "@/features/history/api";
import { EventsAndComments } from "@/features/history/finding-history";
import { WhoChangedIt } from "@/features/history/writers";
import { PageLandscape } from "@/shared/api/session";
import { Loaded } from "@/shared/ui/loaded";
import { Page } from "@/shared/ui/page";
import { UrlTabs } from "@/shared/ui/url-tabs";
import { OpenFinding } from "./finding";

export default function FindingsRoute() {
  const table = (
    <FindingsTable
      exports={(filters) => <ExportButtons list="findings" filters={filters} />}
      details={(id) => <Details id={id} />}
    />
  );
  return (
    <Page title="Findings">
      <UrlTabs
        tabs={{
          open: { label: "Open", content: table },
          "not-evaluated": { label: "Not evaluated", content: <NotEvaluatedList /> },
        }}
      />
    </Page>
  );
}

function Details({ id }: { id: number }) {
  return (
    <Loaded query={useFindingHistory(id)}>
      {(history) =>
        history.closed_at ? (
          <LinkedFinding id={id} />
        ) : (
          <PageLandscape value={history.finding.landscape}>
            <OpenFinding finding={history.finding} />
            <WhoChangedIt changes={history.azure_changes} />
            <EventsAndComments history={history} />
            <Link to={`/findings/${id}`}>Open it on its own page</Link>
          </PageLandscape>
        )
      }
    </Loaded>
  );
}
