import { Button, Group, NativeSelect } from "@mantine/core";
import { Fragment, type ReactNode } from "react";
import type { System } from "@/shared/api/types";
import { ENVIRONMENTS, keysOf } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Loaded } from "@/shared/ui/loaded";
import { Hint } from "@/shared/ui/page";
import { useAllSystems } from "./api";
import { settingsIn, type Table, tableAt } from "./document";
import {
  folded,
  formatScope,
  LANDSCAPE,
  parentsOf,
  parseScope,
  type Scope,
  scopeName,
  scopesIn,
  systemsOf,
} from "./scopes";

type Props = { document: Table; children: (scoped: { scope: Scope; parents: Scope[] }) => ReactNode };

/** The choice of a scope, which is `scope` in the URL, above a form for it. */
export function Scoped({ document, children }: Props) {
  const url = useUrlState();
  const scope = parseScope(url.get("scope"));
  const choose = (text: string) => url.set({ scope: text }, { replace: true });
  const option = (each: Scope) => ({ value: formatScope(each), label: scopeName(each) });
  return (
    <Loaded query={useAllSystems()}>
      {(systems) => {
        const parents = parentsOf(scope, systems);
        return (
          <>
            <Group align="end" gap="xs">
              <NativeSelect
                label="Applies to"
                w={{ base: "100%", xs: 300 }}
                value={formatScope(scope)}
                onChange={(event) => choose(event.currentTarget.value)}
                data={[
                  option(LANDSCAPE),
                  { group: "Environments", items: keysOf(ENVIRONMENTS).map((name) => option(["environments", name])) },
                  { group: "Systems", items: systemScopes(systems, [...scopesIn(document), scope]).map(option) },
                ]}
              />
              {scopesIn(document).map((each) => (
                <Button
                  key={formatScope(each)}
                  variant={formatScope(each) === formatScope(scope) ? "light" : "default"}
                  size="compact-sm"
                  fw={400}
                  mb={4}
                  onClick={() => choose(formatScope(each))}
                >
                  {scopeName(each)}: {settingsIn(tableAt(document, each)).length} set
                </Button>
              ))}
            </Group>
            <Hint>
              What is not set here comes from {parents.map((parent) => `${scopeName(parent)}, then `)}the defaults.{" "}
              {caveat(scope, systems)}
            </Hint>
            <Fragment key={formatScope(scope)}>{children({ scope, parents })}</Fragment>
          </>
        );
      }}
    </Loaded>
  );
}

/** Each SID, each copy of a SID that has several, and those that the policy names, whose spelling wins. */
function systemScopes(systems: System[], named: Scope[]): Scope[] {
  const landscapes = new Map<string, string[]>();
  for (const { sid, landscape } of systems) landscapes.set(sid, [...(landscapes.get(sid) ?? []), landscape]);
  const names = [
    ...[...landscapes].flatMap(([sid, all]) => [sid, ...(all.length > 1 ? all.map((each) => `${each}/${sid}`) : [])]),
    ...named.flatMap(([kind, name]) => (kind === "systems" && name ? [name] : [])),
  ];
  return [...new Map(names.map((name) => [folded(name), name])).values()].sort().map((name) => ["systems", name]);
}

function caveat(scope: Scope, systems: System[]) {
  const copies = systemsOf(scope, systems);
  if (scope[0] === "systems" && copies.length === 0) return "No such system has reported.";
  const differ = new Set(copies.map((copy) => copy.environment)).size > 1;
  return (
    differ &&
    `Each copy of this SID inherits from its own environment. This page shows the one in ${copies[0]?.landscape}.`
  );
}
