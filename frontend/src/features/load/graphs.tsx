import { Button, Group, Paper, Title } from "@mantine/core";
import { lazy, Suspense, useState } from "react";
import { formatTime, joined } from "@/shared/lib/format";
import { keysOf, ROLES } from "@/shared/lib/labels";
import { Hint } from "@/shared/ui/page";
import type { HostLoad, Series } from "./api";
import classes from "./load.module.css";
import { scaled, shifted, spanOf, usePeriod } from "./period";
import { formatDuration, formatValue, hasOneLatency, type Metric } from "./points";

const LoadChart = lazy(() => import("./load-chart"));
const METRICS: Record<Metric, string> = { iops: "IOPS", throughput: "Throughput in MB/s", latency: "Latency in ms" };
const SHOWN_AT_FIRST = 5;
const KEYS = {
  main: "Average",
  other: "Peak",
  limit: "Limit",
  burst: "Burst limit",
  episode: "At a limit",
  gap: "Samples are missing",
  change: "Configuration change",
};

const LATENCY_KEYS = { main: "Writes", other: "Reads" };

const Legend = ({ keys }: { keys: Record<string, string> }) => (
  <ul className={classes.legend} aria-label="Legend">
    {Object.entries(keys).map(([key, label]) => (
      <li key={key} data-key={key}>
        {label}
      </li>
    ))}
  </ul>
);

export function Graphs({ load }: { load: HostLoad }) {
  const { show } = usePeriod();
  const [showsAll, setShowsAll] = useState(false);
  const span = spanOf(load);
  const moves = {
    Earlier: shifted(span, -0.5),
    "Zoom in": scaled(span, 1 / 3),
    "Zoom out": scaled(span, 3),
    Later: shifted(span, 0.5),
  };
  const hidden = showsAll ? 0 : Math.max(load.series.length - SHOWN_AT_FIRST, 0);
  const seconds = Math.max(...load.lengths);
  const step = seconds < 60 ? `${seconds} s` : formatDuration(seconds);
  return (
    <>
      <Group justify="space-between" gap="xs">
        <Hint>
          {formatTime(load.since)} to {formatTime(load.until)}. One point is up to {step}. Drag across a graph to zoom
          in.
        </Hint>
        <Button.Group>
          {Object.entries(moves).map(([label, to]) => (
            <Button key={label} size="xs" variant="default" onClick={() => show(to)}>
              {label}
            </Button>
          ))}
        </Button.Group>
      </Group>
      <Legend keys={KEYS} />
      {load.series.slice(0, load.series.length - hidden).map((series) => (
        <Paper key={series.key} component="section" aria-label={series.label} withBorder p="xs">
          <Title order={3} fz={13.5}>
            {series.label}{" "}
            <span className={classes.aside}>
              {joined([
                series.role && ROLES[series.role],
                series.sids.join(", "),
                series.includes_others && "with the other volumes on its disks",
              ])}
            </span>
          </Title>
          <div className={classes.charts}>
            {keysOf(METRICS)
              .filter((metric) => metric !== "latency" || !series.is_total)
              .map((metric) => (
                <div key={metric}>
                  <Group gap="sm">
                    <Hint>{joined([METRICS[metric], limitOf(series, metric)])}</Hint>
                    {metric === "latency" && !hasOneLatency(series) && <Legend keys={LATENCY_KEYS} />}
                  </Group>
                  <div className={classes.chart}>
                    <Suspense>
                      <LoadChart
                        {...{ load, series, metric }}
                        label={`${series.label}: ${METRICS[metric]}`}
                        zoom={show}
                      />
                    </Suspense>
                  </div>
                </div>
              ))}
          </div>
        </Paper>
      ))}
      {hidden > 0 && (
        <Button variant="default" size="xs" mr="auto" onClick={() => setShowsAll(true)}>
          Show {hidden} more
        </Button>
      )}
    </>
  );
}

function limitOf({ limits }: Series, metric: Metric) {
  if (metric === "latency") return null;
  const limit = limits.at(-1)?.[metric];
  if (!limit?.base) return limit?.is_known ? "no limit" : "limit unknown";
  return `limit ${limit.is_known ? "" : "at most "}${formatValue(limit.base / (metric === "iops" ? 1 : 1e6))}`;
}
