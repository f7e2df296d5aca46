import { Button, Group } from "@mantine/core";
import { Link } from "react-router";
import { CodeBlock } from "@/shared/ui/code-block";
import { DataTable } from "@/shared/ui/data-table";
import { Hint, Page, Section } from "@/shared/ui/page";
import type { RunDetail } from "./api";
import classes from "./benchmarks.module.css";
import { Caveats } from "./explanation";
import { LayoutFacts, RunDisks, RunFacts } from "./run-facts";
import { OutdatedNotice } from "./run-page";
import { limitLabel, number, rate } from "./wording";

/** Everything that a support case needs, with nothing folded away. */
export function EvidencePage({ detail }: { detail: RunDetail }) {
  const { explanation } = detail;
  const actions = (
    <Group gap="xs" data-screen-only>
      <Link to={`/benchmarks/${detail.id}`}>Back to the run</Link>
      <Button size="compact-sm" onClick={() => window.print()}>
        Print
      </Button>
    </Group>
  );
  return (
    <div className={classes.evidence}>
      <Page title={`Benchmark of ${detail.mount} on ${detail.host}`} actions={actions}>
        <OutdatedNotice detail={detail} />
        <Section title="Result">
          <p className={classes.prose}>
            <strong>{explanation.headline}</strong> {explanation.sentences.join(" ")}
          </p>
          <Caveats explanation={explanation} />
          <RunFacts detail={detail} />
          <Hint>
            For Azure Monitor: {new Date(detail.ran_at).toISOString().replace(/T(.{8}).*/, " $1")} UTC. 1 MB is
            1,000,000 bytes.
          </Hint>
        </Section>
        <Section title="Layout">
          <LayoutFacts detail={detail} />
          <RunDisks detail={detail} />
        </Section>
        {explanation.gauges.length > 0 && (
          <Section title="Limits" about="A run is at a limit when it reaches 90% to 110% of it.">
            <DataTable
              label="Limits"
              minWidth={520}
              rows={explanation.gauges}
              columns={{
                Limit: limitLabel,
                Allows: (gauge) => rate(gauge.metric, gauge.limit),
                Measured: ({ metric, measured, ratio, limit, by_writes }) =>
                  by_writes ? `${rate(metric, ratio * limit)}, the writes alone` : rate(metric, measured),
                Used: ({ ratio, reached }) =>
                  reached ? <strong>{number(ratio * 100)}%, at this limit</strong> : `${number(ratio * 100)}%`,
              }}
            />
          </Section>
        )}
        <Section title="Job">
          {detail.job ? <CodeBlock>{detail.job}</CodeBlock> : <Hint>No job file was provided.</Hint>}
        </Section>
        <Section title="Raw output">
          <CodeBlock>{detail.output || "There was no output."}</CodeBlock>
        </Section>
      </Page>
    </div>
  );
}
