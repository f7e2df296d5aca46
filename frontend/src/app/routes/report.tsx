import { Group } from "@mantine/core";
import { type Landscape, pdfPath, useReport } from "@/features/monthly/api";
import { monthsSince } from "@/features/monthly/months";
import { ReportBody } from "@/features/monthly/report-body";
import { SendForm } from "@/features/monthly/send-form";
import { useLandscapes } from "@/shared/api/landscapes";
import { useHasRole } from "@/shared/api/session";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { DialogButton } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { FileLink } from "@/shared/ui/file-link";
import { Loaded } from "@/shared/ui/loaded";
import { Page } from "@/shared/ui/page";

export default function ReportRoute() {
  const query = useLandscapes();
  const wanted = useUrlState().id("landscape");
  const landscapes = query.data?.items ?? [];
  const largest = landscapes.toSorted((one, other) => other.hosts - one.hosts)[0];
  const landscape = wanted ? landscapes.find((each) => each.id === wanted) : largest;
  return (
    <Page title="Monthly report" landscape={landscape?.name}>
      <Loaded query={query}>
        {() =>
          landscape ? (
            <MonthlyReport landscape={landscape} landscapes={landscapes} />
          ) : (
            <EmptyState title={wanted ? "There is no such landscape" : "There is nothing to report yet"}>
              Each of your landscapes has a monthly report as soon as it has a host.
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function MonthlyReport({ landscape, landscapes }: { landscape: Landscape; landscapes: Landscape[] }) {
  const url = useUrlState();
  const query = useReport(landscape.id, url.get("month"));
  const report = query.data;
  const isAdmin = useHasRole("admin");
  return (
    <>
      <Group gap="xs">
        {landscapes.length > 1 && (
          <Choice
            aria-label="Landscape"
            choices={Object.fromEntries(landscapes.map((each) => [each.id, each.name]))}
            value={String(landscape.id)}
            onChange={(id) => url.set({ landscape: id })}
          />
        )}
        <Choice
          aria-label="Month"
          choices={{ ...monthsSince(report?.first_month), ...(report && { [report.month]: report.month_name }) }}
          value={url.get("month") ?? report?.month}
          onChange={(month) => url.set({ month })}
        />
        {report && (
          <FileLink path={pdfPath(landscape.id, report.month)} size="sm">
            Download PDF
          </FileLink>
        )}
        {report && isAdmin && (
          <DialogButton
            label="Send now"
            title={`Send the report for ${report.month_name}`}
            size="sm"
            form={(close) => <SendForm landscape={landscape} month={report.month} close={close} />}
          />
        )}
      </Group>
      <Loaded query={query}>{(data) => <ReportBody report={data} />}</Loaded>
    </>
  );
}
