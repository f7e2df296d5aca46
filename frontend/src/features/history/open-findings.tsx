import { Group, Paper, Title } from "@mantine/core";
import { lazy, Suspense } from "react";
import { keysOf, SEVERITIES } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Loaded } from "@/shared/ui/loaded";
import { ToneBadge } from "@/shared/ui/status-badge";
import { type Scope, useOpenCounts } from "./api";
import classes from "./history.module.css";
import { SpanChoice, useDays } from "./span-choice";

const OpenFindingsChart = lazy(() => import("./open-findings-chart"));

/** Follows the timeline's choice of info findings, which would otherwise dwarf the rest. */
export function OpenFindings({ scope }: { scope: Scope }) {
  const info = !!useUrlState().get("info");
  const severities = keysOf(SEVERITIES).filter((severity) => info || severity !== "info");
  return (
    <Loaded query={useOpenCounts(scope, useDays())}>
      {(counts) =>
        counts.length > 1 && (
          <Paper component="section" aria-label="Open findings" withBorder p="xs">
            <Group gap="xs" mb={6}>
              <Title order={2} fz={13}>
                Open findings
              </Title>
              {severities.map((severity) => {
                const now = counts.at(-1)?.[severity];
                return (
                  !!now && (
                    <ToneBadge key={severity} tone={severity}>
                      {SEVERITIES[severity]}: {now} now
                    </ToneBadge>
                  )
                );
              })}
              <Group ml="auto">
                <SpanChoice />
              </Group>
            </Group>
            <div className={classes.chart}>
              <Suspense>
                <OpenFindingsChart counts={counts} severities={severities} />
              </Suspense>
            </div>
          </Paper>
        )
      }
    </Loaded>
  );
}
