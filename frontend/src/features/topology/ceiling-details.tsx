import { Stack, Table, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useHasRoleEverywhere } from "@/shared/api/session";
import type { HostDetail, Schemas } from "@/shared/api/types";
import { withStop } from "@/shared/lib/format";
import { keysOf } from "@/shared/lib/labels";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { BY_SIZE, doubtOf, formatIops, formatMbps, lacksSize, SCOPES } from "./ceiling-wording";
import type { Volume } from "./volumes";

type Metric = Schemas["BoundView"];
type Format = (value: number) => string;

const OF_DISKS = "The lowest known limit is bold. It applies when the VM has no other I/O.";
const OF_SHARE = "Reads and writes count together, from every host and mount that uses the share.";
const DECLARED = "This ceiling is based on a declaration. Diskscape has not checked it.";

/** Every limit on a volume. The lowest is its ceiling. */
export function CeilingDetails({ host, volume: { ceiling, shares, declared } }: { host: HostDetail; volume: Volume }) {
  const isAdmin = useHasRoleEverywhere("admin");
  if (!ceiling) return null;
  const { iops, throughput } = ceiling;
  const doubt = doubtOf(ceiling);
  const size = host.topology?.vm?.size;
  const scopes = keysOf(SCOPES).filter((scope) =>
    [...iops.limits, ...throughput.limits].some((limit) => limit.scope === scope),
  );

  const row = (name: string, cell: (metric: Metric, format: Format) => ReactNode) => (
    <Table.Tr key={name}>
      <Table.Th scope="row" fw={400} c="dimmed">
        {name}
      </Table.Th>
      <Table.Td ta="right">{cell(iops, formatIops)}</Table.Td>
      <Table.Td ta="right">{cell(throughput, formatMbps)}</Table.Td>
    </Table.Tr>
  );

  return (
    <Stack gap={4}>
      <Title order={3}>Ceiling</Title>
      {doubt ? (
        <Notice tone="unknown" title="Limit unknown:">
          {withStop(doubt)}{" "}
          {isAdmin && size && lacksSize(ceiling) && (
            <Link to={`/policy?${new URLSearchParams({ tab: "sizes", size })}`}>Add {size}</Link>
          )}
        </Notice>
      ) : (
        <Hint>{withStop(ceiling.summary)}</Hint>
      )}
      <Table
        aria-label="Limits"
        fz={13}
        verticalSpacing={2}
        horizontalSpacing={4}
        styles={{ td: { verticalAlign: "top" } }}
      >
        <Table.Thead>
          <Table.Tr>
            <Table.Th scope="col">Limit</Table.Th>
            <Table.Th scope="col" ta="right">
              IOPS
            </Table.Th>
            <Table.Th scope="col" ta="right">
              MB/s
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {scopes.map((scope) => row(SCOPES[scope], (metric, format) => limitCell(metric, scope, format)))}
          {!!(iops.burst || throughput.burst) &&
            row("Ceiling in a burst", (metric, format) => figureCell(metric.burst, format))}
          {!!(iops.cache_hits || throughput.cache_hits) &&
            row("Reads from the cache", (metric, format) => figureCell(metric.cache_hits, format))}
        </Table.Tbody>
      </Table>
      <Hint>
        {!!(iops.value || throughput.value) && (declared ? DECLARED : shares.length ? OF_SHARE : OF_DISKS)}{" "}
        {ceiling.by_size && BY_SIZE}
      </Hint>
    </Stack>
  );
}

const figureCell = (value: number | null, format: Format) => (value ? format(value) : "–");

function limitCell(metric: Metric, scope: keyof typeof SCOPES, format: Format) {
  const limit = metric.limits.find((each) => each.scope === scope);
  if (!limit) return "–";
  // NetApp Files sets no limit on IOPS, and a declaration need not give one.
  if (!limit.value) return metric.unknown || !["share", "declared"].includes(scope) ? "unknown" : "–";
  return (
    <>
      {metric.bound_by.includes(scope) ? <strong>{format(limit.value)}</strong> : format(limit.value)}
      {!!limit.burst && limit.burst > limit.value && <Hint>burst {format(limit.burst)}</Hint>}
    </>
  );
}
