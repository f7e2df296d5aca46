import { Paper, Stack } from "@mantine/core";
import type { Rule } from "@/shared/api/rules";
import { DataTable } from "@/shared/ui/data-table";
import { ReferenceLink } from "@/shared/ui/links";
import { Section } from "@/shared/ui/page";

/** A rule's page, as its own file words it. */
export function RuleText({ rule }: { rule: Rule }) {
  const [headings, ...rows] = rule.table;
  return (
    <Paper withBorder p="md">
      <Stack>
        <Section title="Fails when">{rule.fails_when}</Section>
        <Section title="Default severity">{rule.severity}</Section>
        <Section title="Why it matters">
          <div>
            {rule.why} <ReferenceLink url={rule.reference} />
          </div>
        </Section>
        <Section title="How to fix it">{rule.cure}</Section>
        {(rule.notes.length > 0 || headings) && (
          <Section title="Details">
            {rule.notes.map((note) => (
              <div key={note}>{note}</div>
            ))}
            {headings && (
              <DataTable
                label={`Table of ${rule.id}`}
                minWidth={480}
                rows={rows.map((cells, id) => ({ id, cells }))}
                columns={Object.fromEntries(
                  headings.map((heading, index) => [heading, ({ cells }: { cells: string[] }) => cells[index]]),
                )}
              />
            )}
          </Section>
        )}
        {rule.settings.length > 0 && (
          <Section title="Thresholds" about="The policy can change each of them.">
            <DataTable
              label="Thresholds"
              minWidth={480}
              rows={rule.settings.map((setting) => ({ id: setting.key, ...setting }))}
              columns={{
                Meaning: (setting) => setting.meaning,
                Key: (setting) => <code>{setting.key}</code>,
                Default: (setting) => setting.default,
              }}
            />
          </Section>
        )}
      </Stack>
    </Paper>
  );
}
