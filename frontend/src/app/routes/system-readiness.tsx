import { Plans } from "@/features/readiness/plans";

export default function SystemReadinessRoute({ id }: { id: number }) {
  return <Plans of="systems" id={id} />;
}
