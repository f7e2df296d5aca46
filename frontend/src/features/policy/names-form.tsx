import { TagsInput } from "@mantine/core";
import { keysOf } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import { RuleLink } from "@/shared/ui/rule-link";
import type { Choices } from "./api";
import { asList, valueAt } from "./document";
import type { ScopedFormProps } from "./form";
import { RoleRows } from "./role-rows";
import { inheritedForRole } from "./scopes";
import { inheritedText } from "./wording";

const PARTS = { vg_names: "Volume group", lv_names: "Logical volume" };

export function NamesForm({
  choices,
  document,
  scope,
  parents,
  readOnly,
  set,
}: ScopedFormProps & { choices: Choices }) {
  const fields = (key: string) =>
    keysOf(PARTS).map((part) => {
      const own = asList(valueAt(document, [...scope, part, key]));
      const inherited = inheritedText(
        inheritedForRole(document, scope, parents, part, key),
        choices[part][key] ?? "any name",
      );
      return (
        <TagsInput
          key={part}
          size="xs"
          label={PARTS[part]}
          placeholder={own.length ? undefined : inherited}
          description={own.length > 0 && `Replaces ${inherited}`}
          inputWrapperOrder={["label", "input", "description"]}
          // Names differ by case.
          isDuplicate={(name, names) => names.includes(name)}
          value={own}
          disabled={readOnly}
          onChange={(names) => set([...scope, part, key], names.length ? names : undefined)}
        />
      );
    });

  return (
    <>
      <Hint>
        The names that <RuleLink rule="naming-standard" /> accepts. Press Enter after each pattern.{" "}
        <code>{"{SID}"}</code> and <code>{"{sid}"}</code> stand for the SID, and <code>*</code>, <code>?</code> and{" "}
        <code>[0-9]</code> are wildcards.
      </Hint>
      <RoleRows document={document} scope={scope} roleKeys={choices.role_keys} parts={keysOf(PARTS)} fields={fields} />
    </>
  );
}
