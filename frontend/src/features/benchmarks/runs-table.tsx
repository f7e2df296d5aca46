import { Link } from "react-router";
import { joined } from "@/shared/lib/format";
import { DataTable } from "@/shared/ui/data-table";
import { Hint } from "@/shared/ui/page";
import { Age } from "@/shared/ui/time";
import type { RunSummary } from "./api";
import { RunBadges } from "./badges";
import { duration, megabytes, number, volumePath } from "./wording";

export function RunsTable({ runs, ofOneVolume }: { runs: RunSummary[]; ofOneVolume?: boolean }) {
  return (
    <DataTable
      label="Runs"
      minWidth={980}
      rows={runs}
      columns={{
        Run: (run) => (
          <>
            <Link to={`/benchmarks/${run.id}`}>{run.workload}</Link>
            <Hint>{run.layout}</Hint>
          </>
        ),
        Volume:
          !ofOneVolume &&
          ((run) => (
            <>
              <Link to={volumePath(run)}>{run.mount}</Link>
              <Hint>{joined([run.sids.join(", "), run.host])}</Hint>
            </>
          )),
        When: (run) => <Age at={run.ran_at} />,
        IOPS: (run) => run.iops > 0 && number(run.iops),
        Throughput: (run) => run.bytes_per_s > 0 && megabytes(run.bytes_per_s),
        Latency: (run) =>
          !!run.mean_latency_us && <span style={{ whiteSpace: "nowrap" }}>{duration(run.mean_latency_us)}</span>,
        Verdict: (run) => (
          <>
            <RunBadges run={run} />
            <Hint>{run.headline}</Hint>
          </>
        ),
      }}
    />
  );
}
