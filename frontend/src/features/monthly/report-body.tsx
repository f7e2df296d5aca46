import { List, SimpleGrid } from "@mantine/core";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { DataTable } from "@/shared/ui/data-table";
import { Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import type { Report } from "./api";
import { TrendChart } from "./trend-chart";

export function ReportBody({ report }: { report: Report }) {
  const [headline, ...rest] = report.verdict;
  return (
    <>
      <Notice tone={report.tone} title={headline}>
        {rest.join(" ")}
      </Notice>
      <Hint>{report.basis}</Hint>
      {report.has_data && <Summary report={report} />}
      {report.sections.map((section) => (
        <Topic key={section.topic} section={section} />
      ))}
    </>
  );
}

function Summary({ report }: { report: Report }) {
  return (
    <>
      <Section title="What needs a decision">
        {report.decisions.length ? (
          <List type="ordered" size="sm" spacing={4} style={{ overflowWrap: "anywhere" }}>
            {report.decisions.map((decision) => (
              <List.Item key={decision}>{decision}</List.Item>
            ))}
          </List>
        ) : (
          <Hint>Nothing in this report needs a decision.</Hint>
        )}
      </Section>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Section title="Figures" about="Compared with the month before.">
          <DataTable
            label="Figures"
            minWidth={300}
            rows={report.figures.map((each) => ({ ...each, id: each.label }))}
            columns={{
              Figure: (each) => each.label,
              [report.month_name]: (each) => <strong>{each.value}</strong>,
              [report.previous_name]: (each) => each.before,
            }}
          />
        </Section>
        <Section title="Trend" about="The number of systems in each status at the end of each day.">
          <TrendChart trend={report.trend} />
        </Section>
      </SimpleGrid>
    </>
  );
}

function Topic({ section }: { section: Schemas["SectionOut"] }) {
  const cell = (index: number) => (row: Schemas["RowOut"]) =>
    index ? row.cells[index] : <Link to={row.link}>{row.cells[0]}</Link>;
  return (
    <Section title={section.title} about={section.summary}>
      {section.rows.length > 0 && (
        <DataTable
          label={section.title}
          rows={section.rows.map((row, id) => ({ ...row, id }))}
          columns={Object.fromEntries(section.columns.map((heading, index) => [heading, cell(index)]))}
        />
      )}
    </Section>
  );
}
