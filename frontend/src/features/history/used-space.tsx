import { Group, Paper, Title } from "@mantine/core";
import { lazy, Suspense } from "react";
import type { Host } from "@/shared/api/types";
import { DAY_MS } from "@/shared/lib/days";
import { formatBytes, formatDate, joined } from "@/shared/lib/format";
import { keysOf, ROLES } from "@/shared/lib/labels";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { EmptyState } from "@/shared/ui/empty-state";
import { Loaded } from "@/shared/ui/loaded";
import { Hint } from "@/shared/ui/page";
import { EvidenceAge } from "@/shared/ui/time";
import { useSpace, type VolumeSpace } from "./api";
import classes from "./history.module.css";
import { SpanChoice, useDays } from "./span-choice";

const SpaceChart = lazy(() => import("./space-chart"));
const YEAR_MS = 365 * DAY_MS;
// Reports come every quarter of an hour, so an older reading means that df has failed since.
const OLD_READING_MS = DAY_MS / 24;

/** One host at a time. `sids` is given on a system's page, and leaves out the volumes of other systems. */
export function UsedSpace({ hosts, sids }: { hosts: Host[]; sids?: string[] }) {
  const url = useUrlState();
  const host = hosts.find((each) => String(each.id) === url.get("host")) ?? hosts[0];
  return (
    <>
      <Group gap="xs">
        {hosts.length > 1 && (
          <Choice
            aria-label="Host"
            choices={Object.fromEntries(hosts.map(({ id, name }) => [id, name]))}
            value={String(host?.id)}
            onChange={(id: string) => url.set({ host: id }, { replace: true })}
          />
        )}
        <SpanChoice />
        <Hint>The area is the used space, the solid line the size, and the dashed line the forecast.</Hint>
      </Group>
      {host && <Volumes hostId={host.id} sids={sids} />}
    </>
  );
}

const fullAt = ({ growth }: VolumeSpace) => (growth?.full_at ? Date.parse(growth.full_at) : Number.POSITIVE_INFINITY);
const strictness = ({ role }: VolumeSpace) => keysOf(ROLES).indexOf(role ?? "other");

function Volumes({ hostId, sids }: { hostId: number; sids?: string[] }) {
  const isOwn = (volume: VolumeSpace) => !sids || !volume.sids.length || volume.sids.some((sid) => sids.includes(sid));
  return (
    <Loaded query={useSpace(hostId, useDays())}>
      {(volumes) =>
        volumes.length === 0 ? (
          <EmptyState title="No used space has been recorded">It comes from df, with each report.</EmptyState>
        ) : (
          <div className={classes.volumes}>
            {volumes
              .filter(isOwn)
              .toSorted((a, b) => fullAt(a) - fullAt(b) || strictness(a) - strictness(b))
              .map((volume) => (
                <VolumeCard key={volume.mount} volume={volume} />
              ))}
          </div>
        )
      }
    </Loaded>
  );
}

function VolumeCard({ volume }: { volume: VolumeSpace }) {
  const latest = volume.points.at(-1);
  if (!latest) return null;
  const share = latest.size > 0 && `${Math.round((latest.used / latest.size) * 100)}%`;
  return (
    <Paper component="section" aria-label={volume.mount} withBorder p="xs">
      <Group justify="space-between" gap="xs">
        <Title order={2} fz={13.5}>
          {volume.mount} <span className={classes.aside}>{volume.role && ROLES[volume.role]}</span>
        </Title>
        {Date.now() - Date.parse(latest.at) > OLD_READING_MS && (
          <Hint>
            <EvidenceAge at={latest.at} stale />
          </Hint>
        )}
      </Group>
      <Hint>{joined([joined([share, formatBytes(latest.size)], " of "), outlook(volume)])}</Hint>
      {volume.points.length > 1 && (
        <div className={classes.chart}>
          <Suspense>
            <SpaceChart volume={volume} />
          </Suspense>
        </div>
      )}
    </Paper>
  );
}

function outlook({ growth }: VolumeSpace) {
  if (!growth) return "a forecast needs readings from four days";
  if (!growth.full_at) return "no steady growth";
  const isFar = Date.parse(growth.full_at) > Date.now() + 2 * YEAR_MS;
  const full = isFar ? "not full within two years" : `full about ${formatDate(growth.full_at)}`;
  return `grows ${formatBytes(growth.bytes_per_day)} a day · ${full}`;
}
