import type { HostLoad, Series } from "./api";

export type Metric = "iops" | "throughput" | "latency";
type Value = number | null;

/** `main` and `other` are the mean and the peak, or for latency the writes and the reads. Null breaks a line. */
export type Point = { time: number; main: Value; other: Value; limit: Value; burst: Value };

const MB = 1e6;
const JITTER_MS = 5_000;

/** Some sources time reads and writes only together. */
export const hasOneLatency = ({ ms, read_ms: reads, write_ms: writes }: Series) =>
  ms.some((value, index) => value !== null && reads[index] === null && writes[index] === null);

/** Each run of samples is closed by a point at its end, and the line then breaks until the next. */
export function pointsOf({ starts, lengths }: HostLoad, series: Series, metric: Metric): Point[] {
  const [main, other] = {
    iops: [series.iops, series.peak_iops],
    throughput: [series.bytes_per_s, series.peak_bytes_per_s],
    latency: hasOneLatency(series) ? [series.ms] : [series.write_ms, series.read_ms],
  }[metric];
  const scale = (value: Value | undefined) => (value == null ? null : metric === "throughput" ? value / MB : value);
  return starts.flatMap((start, index) => {
    const time = start * 1000;
    const end = time + (lengths[index] ?? 0) * 1000;
    const limits = series.limits.findLast(({ since }, order) => order === 0 || Date.parse(since) <= time);
    const limit = metric === "latency" ? undefined : limits?.[metric];
    const point = {
      time,
      main: scale(main?.[index]),
      other: scale(other?.[index]),
      limit: scale(limit?.base),
      burst: scale(limit?.burst),
    };
    const goesOn = (starts[index + 1] ?? Infinity) * 1000 - end <= JITTER_MS && main?.[index + 1] != null;
    return goesOn || point.main === null
      ? [point]
      : [point, { ...point, time: end }, { ...point, time: end, main: null, other: null }];
  });
}

export function formatValue(value: number) {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function formatDuration(seconds: number) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}
