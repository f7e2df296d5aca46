import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Rule } from "@/shared/api/rules";
import { selfLabelled } from "@/shared/lib/labels";
import { groupsOf, matchesRule } from "@/shared/lib/rule-search";
import { useUrlState } from "@/shared/lib/use-url-state";
import { DataTable } from "@/shared/ui/data-table";
import { ChoiceFilter, NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Hint, Section } from "@/shared/ui/page";
import { OpenCounts } from "./open-counts";
import classes from "./rules.module.css";

export function Catalogue({ rules, policyOf }: { rules: Rule[]; policyOf: (rule: Rule) => ReactNode }) {
  const url = useUrlState();
  const groups = selfLabelled(groupsOf(rules));
  const filters = { q: url.get("q"), group: url.oneOf("group", groups) };
  const shown = rules.filter((rule) => matchesRule(rule, filters.q) && rule.group === (filters.group ?? rule.group));
  return (
    <Stack gap="sm" className={classes.catalogue}>
      <Group gap="xs">
        <SearchFilter label="Search the rules" />
        <ChoiceFilter param="group" label="Group" choices={groups} />
      </Group>
      {shown.length === 0 && <NoMatch what="rule" filters={filters} />}
      {groupsOf(shown).map((group) => (
        <Section key={group} title={group}>
          <DataTable
            label={group}
            rows={shown.filter((rule) => rule.group === group)}
            minWidth={900}
            columns={{
              Rule: (rule) => (
                <>
                  <Link to={`/rules/${rule.id}`}>{rule.title}</Link>
                  <Hint>
                    <code>{rule.id}</code>
                  </Hint>
                </>
              ),
              "Fails when": (rule) => <Text fz={13}>{rule.fails_when}</Text>,
              "Default severity": (rule) => <Text fz={13}>{rule.severities.join(", ")}</Text>,
              "Open findings": (rule) => <OpenCounts rule={rule.id} />,
              "Your policy": policyOf,
            }}
          />
        </Section>
      ))}
    </Stack>
  );
}
