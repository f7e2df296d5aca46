import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Schemas } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { CodeBlock } from "@/shared/ui/code-block";
import { Facts } from "@/shared/ui/facts";
import { Fold } from "@/shared/ui/fold";
import { type Field, fieldsOf } from "./fields";

const LONG = 300;

export function BeforeAndAfter({ entry }: { entry: Schemas["AuditOut"] }) {
  const fields = fieldsOf(entry.before, entry.after).filter(({ before, after }) => before || after);
  if (fields.length === 0) return null;
  const same = fields.filter(({ before, after }) => before === after);
  const changed = fields.filter((field) => !same.includes(field));
  return (
    <Stack gap={2} miw={{ xs: 340 }}>
      <Facts items={byName(changed, (field) => <Change {...field} />)} />
      {same.length > 0 && (
        <Fold summary={`${plural(same.length, "field")} unchanged`}>
          <Facts items={byName(same, ({ after }) => <Value text={after} />)} />
        </Fold>
      )}
    </Stack>
  );
}

const byName = (fields: Field[], draw: (field: Field) => ReactNode) =>
  Object.fromEntries(fields.map((field) => [field.name, draw(field)]));

function Change({ before, after }: Field) {
  if (before === undefined) return <Value text={after} />;
  return (
    <>
      <Text component="div" display="inline" inherit c="dimmed">
        was <Value text={before} />
      </Text>
      {after !== undefined && (
        <>
          {" → "}
          <Value text={after} />
        </>
      )}
    </>
  );
}

function Value({ text }: { text?: string }) {
  if (!text) return <i>none</i>;
  if (text.length <= LONG) return <span style={{ whiteSpace: "pre-wrap" }}>{text}</span>;
  return (
    <Fold summary={`${text.slice(0, 80)}…`}>
      <CodeBlock>{text}</CodeBlock>
    </Fold>
  );
}
