import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/shared/api/client";
import { Hint } from "./page";

/** Most fixes change nothing that is paid for, and then it shows nothing. */
export function FixCost({ findingId }: { findingId: number }) {
  const path = { finding_id: findingId };
  const change = useQuery({
    queryKey: ["finding-cost", findingId],
    queryFn: () => unwrap(api.GET("/api/v1/findings/{finding_id}/cost", { params: { path } })),
    refetchInterval: false,
  }).data?.change;
  if (!change) return null;
  return (
    <div>
      <strong>After this fix:</strong> {change.text}
      <Hint>{change.origin}</Hint>
    </div>
  );
}
