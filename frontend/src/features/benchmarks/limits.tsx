import { lazy } from "react";
import type { Schemas } from "@/shared/api/types";
import classes from "./benchmarks.module.css";
import { ChartCard } from "./chart-card";
import { limitLabel, METRICS, type Metric } from "./wording";

const LimitChart = lazy(() => import("./limit-chart"));

export type Limit = Pick<Schemas["GaugeView"], "scope" | "metric" | "burst" | "limit" | "reached">;
export type LimitBar = { label: string; value: number; burst: boolean; reached: boolean };

type Props = { label: string; figures: Partial<Record<Metric, number>>; limits: Limit[] };

const ROW_HEIGHT = 27;

/** A figure in IOPS and one in MB/s, each beside every limit on it. */
export function Limits({ label, figures, limits }: Props) {
  return (
    <div className={classes.columns}>
      {(["iops", "throughput"] as const).map((metric) => {
        const own = limits.filter((limit) => limit.metric === metric);
        const bars = own.map((limit) => ({ ...limit, label: limitLabel(limit), value: limit.limit }));
        const value = figures[metric];
        return (
          bars.length > 0 && (
            <ChartCard key={metric} title={METRICS[metric]} height={(bars.length + 1) * ROW_HEIGHT + 8}>
              <LimitChart metric={metric} own={value ? { label, value } : null} limits={bars} />
            </ChartCard>
          )
        );
      })}
    </div>
  );
}
