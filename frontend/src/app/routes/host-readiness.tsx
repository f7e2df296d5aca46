import { Plans } from "@/features/readiness/plans";

export default function HostReadinessRoute({ id }: { id: number }) {
  return <Plans of="hosts" id={id} />;
}
