import { Grid, Paper, Stack } from "@mantine/core";
import { Link, useParams } from "react-router";
import { RuleOverrides, RulePolicyLink } from "@/features/policy/rule-overrides";
import { OpenCounts } from "@/features/rules/open-counts";
import { RuleText } from "@/features/rules/rule-text";
import { type Rule, useRules } from "@/shared/api/rules";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Page, Section } from "@/shared/ui/page";
import { NotFoundRoute } from "./not-found";

export default function RuleRoute() {
  const { id } = useParams();
  return (
    <Loaded query={useRules()}>
      {(rules) => {
        const rule = rules.find((each) => each.id === id);
        return rule ? <RulePage rule={rule} /> : <NotFoundRoute />;
      }}
    </Loaded>
  );
}

function RulePage({ rule }: { rule: Rule }) {
  return (
    <Page
      title={rule.title}
      beside={
        <Hint>
          <code>{rule.id}</code> · {rule.group} · version {rule.version}
        </Hint>
      }
      actions={<Link to="/rules">All rules</Link>}
    >
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <RuleText rule={rule} />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Paper withBorder p="md">
            <Stack>
              <Section title="Open findings">
                <OpenCounts rule={rule.id} />
              </Section>
              <Section title="Your policy">
                <RuleOverrides rule={rule} inFull />
                <RulePolicyLink rule={rule} />
              </Section>
            </Stack>
          </Paper>
        </Grid.Col>
      </Grid>
    </Page>
  );
}
