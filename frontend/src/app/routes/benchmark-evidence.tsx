import { useRun } from "@/features/benchmarks/api";
import { EvidencePage } from "@/features/benchmarks/evidence-page";
import { Loaded } from "@/shared/ui/loaded";

export default function BenchmarkEvidenceRoute({ id }: { id: number }) {
  return <Loaded query={useRun(id)}>{(detail) => <EvidencePage detail={detail} />}</Loaded>;
}
