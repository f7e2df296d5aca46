import { Paper } from "@mantine/core";
import type { ReactNode } from "react";
import { DATABASES, keysOf, ROLES } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { valueAt } from "./document";
import type { ScopedFormProps } from "./form";
import { FormRow } from "./form-row";
import { roleName } from "./wording";

const KINDS = { ...DATABASES, any: "Any database, or none" };

type Props = Pick<ScopedFormProps, "document" | "scope"> & {
  roleKeys: string[];
  /** The parts of the scope that the rows edit. */
  parts: string[];
  fields: (key: string) => ReactNode;
};

/** A row for each role of one database, or of any. */
export function RoleRows({ document, scope, roleKeys, parts, fields }: Props) {
  const url = useUrlState();
  const isOwn = (key: string) => parts.some((part) => valueAt(document, [...scope, part, key]) !== undefined);
  const keysFor = (kind: string) =>
    keysOf(ROLES)
      .map((role) => (kind === "any" ? role : `${kind}-${role}`))
      .filter((key) => roleKeys.includes(key));
  const choices = Object.fromEntries(
    keysOf(KINDS).map((kind) => {
      const count = keysFor(kind).filter(isOwn).length;
      return [kind, count ? `${KINDS[kind]} (${count} set here)` : KINDS[kind]];
    }),
  );
  const kind = url.oneOf("database", KINDS) ?? "ase";
  return (
    <>
      <Choice<string>
        label="Database"
        w={{ base: "100%", xs: 300 }}
        choices={choices}
        value={kind}
        onChange={(database) => url.set({ database }, { replace: true })}
      />
      <Paper withBorder>
        {keysFor(kind).map((key) => (
          <FormRow key={key} name={roleName(key)} isOwn={isOwn(key)} wide>
            {fields(key)}
          </FormRow>
        ))}
      </Paper>
    </>
  );
}
