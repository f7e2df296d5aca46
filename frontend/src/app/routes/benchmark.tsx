import { useRun } from "@/features/benchmarks/api";
import { RunPage } from "@/features/benchmarks/run-page";
import { Loaded } from "@/shared/ui/loaded";

export default function BenchmarkRoute({ id }: { id: number }) {
  return <Loaded query={useRun(id)}>{(detail) => <RunPage detail={detail} />}</Loaded>;
}
