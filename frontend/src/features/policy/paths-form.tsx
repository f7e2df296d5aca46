import { Button, Group, Paper, TextInput } from "@mantine/core";
import type { Database, Role } from "@/shared/api/types";
import { DATABASES, ROLES } from "@/shared/lib/labels";
import { Choice } from "@/shared/ui/choice";
import { EmptyState } from "@/shared/ui/empty-state";
import { Hint } from "@/shared/ui/page";
import { valueAt, withValue } from "./document";
import type { ScopedFormProps } from "./form";
import { FormRow } from "./form-row";
import { type Scope, scopeName } from "./scopes";
import { valueText } from "./wording";

type Pattern = { mount: string; host?: string; sid?: string; role?: Role; database?: Database };

export function PathsForm({ document, scope, parents, readOnly, set }: ScopedFormProps) {
  const patternsOf = (each: Scope) => (valueAt(document, [...each, "paths"]) ?? []) as Pattern[];
  const patterns = patternsOf(scope);
  const save = (next: Pattern[]) => set([...scope, "paths"], next.length ? next : undefined);

  function row(pattern: Pattern, index: number) {
    const name = `Pattern ${index + 1}`;
    const others = patterns.toSpliced(index, 1);
    const heading = (
      <Group gap="xs">
        {name}
        {!readOnly && index > 0 && (
          <Button variant="default" size="compact-xs" onClick={() => save(others.toSpliced(index - 1, 0, pattern))}>
            Move up
          </Button>
        )}
        {!readOnly && (
          <Button variant="default" size="compact-xs" onClick={() => save(others)}>
            Remove
          </Button>
        )}
      </Group>
    );
    return (
      <FormRow key={name} name={name} heading={heading} isOwn wide>
        <PatternFields pattern={pattern} disabled={readOnly} onChange={(next) => save(patterns.with(index, next))} />
      </FormRow>
    );
  }

  return (
    <>
      <Hint>
        A pattern gives a SID and a role to mounts at unusual paths, such as <code>{"/data/{SID}/log*"}</code>.{" "}
        <code>*</code> stands for one folder or a part of its name. The first match in the most specific scope is used,
        and a usual data or log path keeps its role.
      </Hint>
      {patterns.length ? <Paper withBorder>{patterns.map(row)}</Paper> : <EmptyState title="No pattern is set here" />}
      {!readOnly && (
        <Button variant="default" mr="auto" onClick={() => save([...patterns, { mount: "" }])}>
          Add a pattern
        </Button>
      )}
      {parents
        .filter((parent) => patternsOf(parent).length > 0)
        .map((parent) => (
          <Hint key={scopeName(parent)}>
            Then, from {scopeName(parent)}: {valueText(patternsOf(parent))}
          </Hint>
        ))}
    </>
  );
}

type FieldsProps = { pattern: Pattern; disabled: boolean; onChange: (pattern: Pattern) => void };

function PatternFields({ pattern, disabled, onChange }: FieldsProps) {
  const change = (key: keyof Pattern, value: string | null) =>
    onChange(withValue(pattern, [key], value || undefined) as Pattern);
  const needsDatabase = !!pattern.role && pattern.role !== "sap" && pattern.role !== "other";
  const field = { size: "xs", disabled };
  return (
    <>
      <TextInput
        {...field}
        label="Mount"
        required
        placeholder="/data/{SID}/log*"
        maxLength={200}
        value={pattern.mount}
        error={!!pattern.mount && !pattern.mount.startsWith("/") && "It must start with /"}
        onChange={(event) => onChange({ ...pattern, mount: event.currentTarget.value })}
      />
      <TextInput
        {...field}
        label="On hosts"
        placeholder="* (all)"
        maxLength={200}
        value={pattern.host ?? ""}
        onChange={(event) => change("host", event.currentTarget.value)}
      />
      <TextInput
        {...field}
        label="SID"
        placeholder="From the path, or as detected"
        maxLength={3}
        value={pattern.sid ?? ""}
        onChange={(event) => change("sid", event.currentTarget.value.toUpperCase())}
      />
      <Choice
        {...field}
        label="Role"
        none="As detected"
        choices={ROLES}
        value={pattern.role}
        onChange={(role: Role | null) => change("role", role)}
      />
      <Choice
        {...field}
        label="Database"
        none="As detected"
        choices={DATABASES}
        value={pattern.database}
        error={needsDatabase && !pattern.database && "This role needs a database"}
        onChange={(database: Database | null) => change("database", database)}
      />
    </>
  );
}
