import { Button, Group } from "@mantine/core";
import { Link } from "react-router";
import { AddRunButton } from "@/features/benchmarks/add-run";
import { useRuns } from "@/features/benchmarks/api";
import { ExplainForm } from "@/features/benchmarks/explain-form";
import { NoRuns } from "@/features/benchmarks/no-runs";
import { RunsTable } from "@/features/benchmarks/runs-table";
import { useUrlState } from "@/shared/lib/use-url-state";
import { NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Page } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { UrlTabs } from "@/shared/ui/url-tabs";

export default function BenchmarksRoute() {
  return (
    <Page
      title="Benchmarks"
      actions={
        <Group gap="xs">
          <Button component={Link} to="/benchmarks/planner" variant="default" size="compact-sm">
            Planner
          </Button>
          <AddRunButton />
        </Group>
      }
    >
      <UrlTabs
        tabs={{
          runs: { label: "Runs", content: <Runs /> },
          explain: { label: "Explain an output", content: <ExplainForm /> },
        }}
      />
    </Page>
  );
}

function Runs() {
  const filters = { q: useUrlState().get("q") };
  return (
    <>
      <SearchFilter label="Search SID, host or mount" />
      <PagedList list={useRuns(filters)} empty={filters.q ? <NoMatch what="run" filters={filters} /> : <NoRuns />}>
        {(runs) => <RunsTable runs={runs} />}
      </PagedList>
    </>
  );
}
