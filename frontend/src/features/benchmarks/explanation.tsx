import { Text } from "@mantine/core";
import { lazy } from "react";
import type { Schemas } from "@/shared/api/types";
import { Notice } from "@/shared/ui/notice";
import type { Explained } from "./api";
import classes from "./benchmarks.module.css";
import { ChartCard } from "./chart-card";
import { Limits } from "./limits";
import { duration } from "./wording";

const LatencyChart = lazy(() => import("./latency-chart"));

const PERCENTILES = ["50", "90", "95", "99", "99.9"];

export function Explanation({ run, explanation }: Explained) {
  const { gauges, remedies } = explanation;
  const figures = Object.fromEntries(gauges.toReversed().map((gauge) => [gauge.metric, gauge.measured]));
  const latencies = { Read: run.read_latency, Write: run.write_latency, Sync: run.sync_latency };
  return (
    <>
      <section className={classes.card} aria-label="Explanation">
        <Text fw={600} fz="lg">
          {explanation.headline}
        </Text>
        <p className={classes.prose}>{explanation.sentences.join(" ")}</p>
      </section>
      <Caveats explanation={explanation} />
      <Limits label="Measured" figures={figures} limits={gauges} />
      {remedies.length > 0 && (
        <div className={classes.columns}>
          <Remedies title="What would help" remedies={remedies.filter((remedy) => remedy.helps)} />
          <Remedies title="What would not help" remedies={remedies.filter((remedy) => !remedy.helps)} />
        </div>
      )}
      <div className={classes.columns}>
        {Object.entries(latencies).map(([side, latency]) => latency && <Latency key={side} side={side} {...latency} />)}
      </div>
    </>
  );
}

export function Caveats({ explanation }: Pick<Explained, "explanation">) {
  return explanation.caveats.map(({ kind, spoils: distorts, text }) => (
    <Notice
      key={kind + text}
      tone={distorts ? "warning" : "info"}
      title={distorts ? "This distorts the result." : undefined}
    >
      {text}
    </Notice>
  ));
}

function Remedies({ title, remedies }: { title: string; remedies: Schemas["Remedy"][] }) {
  if (remedies.length === 0) return null;
  return (
    <section className={classes.card} aria-label={title}>
      <h3>{title}</h3>
      <ul className={classes.prose}>
        {remedies.map(({ change, text }) => (
          <li key={change}>
            <strong>{change}.</strong> {text}
          </li>
        ))}
      </ul>
    </section>
  );
}

function Latency({ side, mean_us, percentiles_us }: Schemas["Latency"] & { side: string }) {
  const points = PERCENTILES.flatMap((name) => {
    const us = percentiles_us?.[name];
    return us ? [{ label: `${name}%`, us }] : [];
  });
  const about = `${duration(mean_us)} on average.${points.length ? " Each bar is a percentile." : ""}`;
  return (
    <ChartCard title={`${side} latency`} about={about} height={points.length ? 150 : 0}>
      {points.length > 0 && <LatencyChart points={points} />}
    </ChartCard>
  );
}
