import { Group, Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { keysOf, STATUSES } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import { ToneBadge, ToneIcon } from "@/shared/ui/status-badge";
import { FindingCounts } from "./finding-counts";
import classes from "./overview.module.css";
import { StatusChart } from "./status-chart";

const RULES_SHOWN = 4;

type Props = { landscape: Schemas["LandscapeOut"]; rulesOff: string[]; children: ReactNode };

/** `children` are further cards. */
export function Overview({ landscape, rulesOff, children }: Props) {
  const rules = landscape.findings_by_rule.toSorted((a, b) => b.critical - a.critical || b.warning - a.warning);
  return (
    <div className={classes.cards}>
      <Paper withBorder p="xs">
        <Stack gap={6} h="100%">
          <Title order={2} fz={13}>
            Systems by status
          </Title>
          <div className={classes.tiles}>
            {keysOf(STATUSES).map((status) => (
              <Link
                key={status}
                to={`/?status=${status}`}
                className={classes.tile}
                data-tone={landscape.systems[status] ? status : "unknown"}
              >
                <strong>{landscape.systems[status]}</strong>
                <span>
                  <ToneIcon tone={status} size={14} /> {STATUSES[status]}
                </span>
                {status === "ok" && rulesOff.length > 0 && (
                  <small title={`Switched off for some or all systems: ${rulesOff.join(", ")}`}>
                    {plural(rulesOff.length, "rule")} off
                  </small>
                )}
              </Link>
            ))}
          </div>
          {landscape.stale_systems > 0 && (
            <Hint>
              <ToneBadge tone="stale">{landscape.stale_systems} stale</ToneBadge> shown with the last status
            </Hint>
          )}
        </Stack>
      </Paper>
      <Paper withBorder p="xs" visibleFrom="md">
        <Title order={2} fz={13} mb={6}>
          By environment
        </Title>
        <StatusChart counts={landscape.systems_by_environment} />
      </Paper>
      <Paper withBorder p="xs" visibleFrom="md" data-wide>
        <Stack gap={4}>
          <Group justify="space-between" fz={13}>
            <Title order={2} fz={13}>
              Open findings
            </Title>
            {rules.length > RULES_SHOWN && <Link to="/findings">All {rules.length} rules</Link>}
          </Group>
          {rules.length === 0 && <Hint>No finding is open.</Hint>}
          {rules.slice(0, RULES_SHOWN).map((rule) => (
            <Group key={rule.rule} justify="space-between" wrap="nowrap" gap="xs" fz={13}>
              <span title={rule.title} className={classes.rule}>
                <Link to={`/findings?rule=${rule.rule}`}>{rule.title}</Link>
              </span>
              <FindingCounts counts={rule.critical || rule.warning ? { ...rule, info: 0 } : rule} />
            </Group>
          ))}
        </Stack>
      </Paper>
      {children}
    </div>
  );
}
