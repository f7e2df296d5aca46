import { MultiSelect, Stack } from "@mantine/core";
import { DATABASES, keysOf } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import { RuleLink } from "@/shared/ui/rule-link";
import { ToneBadge } from "@/shared/ui/status-badge";
import type { Choices } from "./api";
import { asList, valueAt } from "./document";
import type { ScopedFormProps } from "./form";
import { RoleRows } from "./role-rows";
import { inheritedForRole } from "./scopes";
import { inheritedText, risksWrites, roleName } from "./wording";

const SETTINGS = ["None", "ReadOnly", "ReadWrite"];

export function CacheForm({
  choices,
  document,
  scope,
  parents,
  readOnly,
  set,
}: ScopedFormProps & { choices: Choices }) {
  function fields(key: string) {
    const own = asList(valueAt(document, [...scope, "cache", key]));
    const inherited = inheritedForRole(document, scope, parents, "cache", key);
    const differs = keysOf(DATABASES).some(
      (each) => String(choices.cache[`${each}-${key}`] ?? choices.cache[key]) !== String(choices.cache[key]),
    );
    const replaced = inheritedText(inherited, differs ? "by database" : choices.cache[key]);
    const allowed = own.length ? own : asList(inherited?.value ?? choices.cache[key]);
    return (
      <>
        <MultiSelect
          size="xs"
          aria-label={`Allowed on ${roleName(key)}`}
          placeholder={own.length ? undefined : `Inherit: ${replaced}`}
          data={SETTINGS}
          value={own}
          disabled={readOnly}
          onChange={(settings) => set([...scope, "cache", key], settings.length ? settings : undefined)}
        />
        <Stack gap={2} align="start" pt={4}>
          {own.length > 0 && (
            <Hint>
              Preferred: {own[0]}. Replaces {replaced}.
            </Hint>
          )}
          {risksWrites(key, allowed) && <ToneBadge tone="critical">ReadWrite can lose committed data</ToneBadge>}
        </Stack>
      </>
    );
  }

  return (
    <>
      <Hint>
        The host cache settings that <RuleLink rule="cache-setting" /> accepts for each role. Choose the preferred one
        first: it is the one that a fix sets. A value for any database also replaces each database's own default.
      </Hint>
      <RoleRows document={document} scope={scope} roleKeys={choices.role_keys} parts={["cache"]} fields={fields} />
    </>
  );
}
