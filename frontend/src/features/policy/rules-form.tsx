import { Checkbox, Group, Paper } from "@mantine/core";
import { Link } from "react-router";
import type { Rule } from "@/shared/api/rules";
import type { Severity } from "@/shared/api/types";
import { SEVERITIES } from "@/shared/lib/labels";
import { groupsOf, matchesRule } from "@/shared/lib/rule-search";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { NoMatch, SearchFilter } from "@/shared/ui/filters";
import { Hint, Section } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { tableAt, valueAt } from "./document";
import type { ScopedFormProps } from "./form";
import { FormRow } from "./form-row";
import { NumberField } from "./number-field";
import { firstSet, severityIn, withSeverity } from "./scopes";
import { inheritedText } from "./wording";

export function RulesForm({ rules, ...form }: ScopedFormProps & { rules: Rule[] }) {
  const url = useUrlState();
  const filters = { q: url.get("q"), changed: url.get("changed") };
  const isChanged = (rule: Rule) =>
    firstSet(form.document, [form.scope, ...form.parents], (scope) => valueAt(scope, ["rules", rule.id]));
  const shown = rules.filter((rule) => matchesRule(rule, filters.q) && (!filters.changed || isChanged(rule)));
  return (
    <>
      <Group gap="sm">
        <SearchFilter label="Search the rules" />
        <Checkbox
          label="Only those that the policy changes"
          checked={!!filters.changed}
          onChange={(event) => url.set({ changed: event.currentTarget.checked ? "yes" : null }, { replace: true })}
        />
      </Group>
      {shown.length === 0 && <NoMatch what="rule" filters={filters} />}
      {groupsOf(shown).map((group) => (
        <Section key={group} title={group}>
          <Paper withBorder>
            {shown
              .filter((rule) => rule.group === group)
              .map((rule) => (
                <RuleRow key={rule.id} rule={rule} {...form} />
              ))}
          </Paper>
        </Section>
      ))}
    </>
  );
}

function RuleRow({ rule, document, scope, parents, readOnly, set }: ScopedFormProps & { rule: Rule }) {
  const path = [...scope, "rules", rule.id];
  const ownScope = tableAt(document, scope);
  const own = tableAt(document, path);
  const inherited = (key: string) => firstSet(document, parents, (each) => valueAt(each, ["rules", rule.id, key]));
  const isOff = (own.enabled ?? inherited("enabled")?.value) === false;
  const heading = (
    <>
      <Link to={`/rules/${rule.id}`}>{rule.title}</Link> {isOff && <ToneBadge tone="unknown">Off</ToneBadge>}
      <Hint>
        <code>{rule.id}</code>
      </Hint>
    </>
  );

  function severityChoice(level: Severity) {
    const value = severityIn(ownScope, rule.id, level);
    const wider = firstSet(document, parents, (each) => severityIn(each, rule.id, level));
    return (
      <Choice
        key={level}
        size="xs"
        label={rule.severities.length > 1 ? `Severity instead of ${level}` : "Severity"}
        none={`Inherit: ${inheritedText(wider, level)}`}
        choices={SEVERITIES}
        value={value}
        data-inherits={!value}
        disabled={readOnly}
        onChange={(to: Severity | null) =>
          set([...path, "severity"], withSeverity(ownScope, rule, level, to ?? undefined))
        }
      />
    );
  }

  return (
    <FormRow name={rule.title} heading={heading} isOwn={Object.keys(own).length > 0}>
      <Choice
        size="xs"
        label="Enabled"
        none={`Inherit: ${inheritedText(inherited("enabled"), true)}`}
        choices={{ on: "On", off: "Off" }}
        value={own.enabled === undefined ? null : own.enabled ? "on" : "off"}
        data-inherits={own.enabled === undefined}
        disabled={readOnly}
        onChange={(state: string | null) => set([...path, "enabled"], state ? state === "on" : undefined)}
      />
      {rule.severities.map(severityChoice)}
      {rule.settings.map(({ key, meaning, least = 0, most = 1_000_000, default: fallback }) => (
        <NumberField
          key={key}
          label={
            <>
              {meaning} (<code>{key}</code>)
            </>
          }
          placeholder={inheritedText(inherited(key), fallback)}
          least={least}
          most={most}
          value={own[key]}
          disabled={readOnly}
          onChange={(value) => set([...path, key], value)}
        />
      ))}
    </FormRow>
  );
}
