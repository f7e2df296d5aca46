import { Box, Button, Group, Paper, Title } from "@mantine/core";
import { type ComponentType, useMemo, useState } from "react";
import { Link } from "react-router";
import type { HostDetail, Schemas } from "@/shared/api/types";
import { DAY_MS } from "@/shared/lib/days";
import { joined } from "@/shared/lib/format";
import { volumeKeyOf } from "@/shared/lib/selection";
import { useUrlState } from "@/shared/lib/use-url-state";
import { EmptyState } from "@/shared/ui/empty-state";
import { Loaded } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import { type Scope, useHostsAt } from "./api";
import { Difference } from "./difference";
import classes from "./history.module.css";
import { TimeField } from "./time-field";
import { justBefore, validTime } from "./times";

type Snapshot = Schemas["PastHostOut"];
type Diagram = ComponentType<{ host: HostDetail; sids?: string[] }>;
type Props = { scope: Scope; sids?: string[]; diagram: Diagram };

const inOrder = (times: (string | null)[]) =>
  times.flatMap((time) => time ?? []).toSorted((a, b) => Date.parse(a) - Date.parse(b));

/** The hosts at the time `at` of the URL, and the difference between that and `other`, which is now unless given. */
export function AsItWas({ scope, sids, diagram }: Props) {
  const url = useUrlState();
  const [weekAgo] = useState(() => new Date(Date.now() - 7 * DAY_MS).toISOString());
  const at = validTime(url.get("at")) ?? weekAgo;
  const other = validTime(url.get("other"));
  const query = useHostsAt(scope, at);
  const [since = at, until] = other ? inOrder([at, other]) : [];
  const began = inOrder(query.data?.map((host) => host.since) ?? []).at(-1);
  const [ended] = inOrder(query.data?.map((host) => host.until) ?? []);
  // From a time with no record, the way on is to the present.
  const later = ended ?? (query.data && !began ? new Date().toISOString() : null);

  return (
    <>
      <Group gap="xs" align="end">
        <TimeField label="Show as of" value={at} onChange={(at) => url.set({ at }, { replace: true })} />
        <Button variant="default" disabled={!began} onClick={() => began && url.set({ at: justBefore(began) })}>
          Earlier state
        </Button>
        <Button variant="default" disabled={!later} onClick={() => url.set({ at: later })}>
          Later state
        </Button>
        <TimeField
          ml={{ md: "lg" }}
          label="Compare with (now, if empty)"
          value={other}
          onChange={(other) => url.set({ other }, { replace: true })}
        />
        {other && (
          <Button variant="default" onClick={() => url.set({ other: null })}>
            Compare with now
          </Button>
        )}
      </Group>
      {(other || Date.parse(at) < Date.now()) && <Difference scope={scope} since={since} until={until} />}
      <Notice tone="stale" title="This is an earlier state.">
        It shows the configuration and findings of <Time at={at} />. An unmarked volume may not have been checked, and
        device names may have differed.
      </Notice>
      <Loaded query={query}>
        {(hosts) =>
          hosts.length === 0 ? (
            <EmptyState title="The system had no host at that time">Its timeline shows when it began.</EmptyState>
          ) : (
            hosts.map((host) => <SnapshotPanel key={host.host_id} snapshot={host} sids={sids} diagram={diagram} />)
          )
        }
      </Loaded>
    </>
  );
}

function SnapshotPanel({
  snapshot,
  sids,
  diagram: Diagram,
}: {
  snapshot: Snapshot;
  sids?: string[];
  diagram: Diagram;
}) {
  const host = useMemo(() => asHost(snapshot), [snapshot]);
  return (
    <Paper component="section" aria-label={`Host ${snapshot.host}`} withBorder>
      <Group gap="sm" px="sm" py={8} style={{ rowGap: 0 }}>
        <Title order={2}>{snapshot.host}</Title>
        <Hint>
          {snapshot.since ? (
            <>
              {joined([snapshot.topology?.vm?.size, "unchanged from "])}
              <Time at={snapshot.since} /> to {snapshot.until ? <Time at={snapshot.until} /> : "its latest report"}
            </>
          ) : (
            "Nothing is stored for that time: the host had not yet reported, or that history is no longer kept."
          )}
        </Hint>
      </Group>
      {snapshot.findings.length > 0 && (
        <Box px="sm" pb="xs">
          <ul className={classes.lines}>
            {snapshot.findings.map((finding) => (
              <li key={finding.id}>
                <ToneBadge tone={finding.severity} /> <Link to={`/findings/${finding.id}`}>{finding.summary}</Link>{" "}
                <span className={classes.aside}>{volumeKeyOf(finding)}</span>
              </li>
            ))}
          </ul>
        </Box>
      )}
      {snapshot.topology && <Diagram host={host} sids={sids} />}
    </Paper>
  );
}

/** The diagram reads only these parts of a host. */
function asHost({ host_id, host, topology, findings }: Snapshot) {
  const drawn: Partial<HostDetail> = {
    id: host_id,
    name: host,
    topology,
    // Whether a finding is waived today says nothing about that time.
    findings: findings.map((finding) => ({ ...finding, waived: false })),
    not_evaluated: [],
    corrections: [],
  };
  return drawn as HostDetail;
}
