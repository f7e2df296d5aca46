import { Paper, Stack, Title } from "@mantine/core";
import type { Schemas } from "@/shared/api/types";
import { Loaded } from "@/shared/ui/loaded";
import { Hint } from "@/shared/ui/page";
import { Time } from "@/shared/ui/time";
import { type Scope, useDifference } from "./api";
import classes from "./history.module.css";
import { ChangeLines, EventLine } from "./lines";

type Props = { scope: Scope; since: string; until?: string };

export function Difference({ scope, since, until }: Props) {
  const isInstant = until && Date.parse(until) - Date.parse(since) < 1_000;
  return (
    <Paper component="section" aria-label="Difference" withBorder p="sm">
      <Stack gap="xs">
        <Title order={2}>
          {isInstant ? "What changed at " : "What changed from "}
          <Time at={isInstant ? until : since} />
          {!isInstant && <> to {until ? <Time at={until} /> : "now"}</>}
        </Title>
        <Loaded query={useDifference(scope, since, until)}>
          {(hosts) =>
            hosts.length === 0 ? (
              <Hint>The system had no host in that time.</Hint>
            ) : (
              hosts.map((host) => <OfHost key={host.host_id} host={host} since={since} named={!scope.host_id} />)
            )
          }
        </Loaded>
      </Stack>
    </Paper>
  );
}

function OfHost({ host, since, named }: { host: Schemas["DifferenceOut"]; since: string; named: boolean }) {
  const events = [...host.opened, ...host.regraded, ...host.closed];
  const from = host.compared_from;
  return (
    <div>
      {named && <Title order={3}>{host.host}</Title>}
      {!from && <Hint>No configuration is stored for the later time, so nothing can be compared.</Hint>}
      {from && Date.parse(from) > Date.parse(since) && (
        <Hint>
          No configuration is stored for the earlier time. This is the difference since <Time at={from} />.
        </Hint>
      )}
      <ul className={classes.lines}>
        {from && host.changes.length === 0 && <li className={classes.aside}>The stored configuration is the same.</li>}
        <ChangeLines changes={host.changes} />
        {events.map((event) => (
          <EventLine key={event.id} event={event} />
        ))}
      </ul>
    </div>
  );
}
