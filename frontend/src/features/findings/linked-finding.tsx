import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import { ErrorNotice, Notice } from "@/shared/ui/notice";
import { Time } from "@/shared/ui/time";

/** Stands in for a finding that the address names and the page does not show. */
export function LinkedFinding({ id }: { id: number }) {
  const { data, error } = useQuery({
    queryKey: ["linked-finding", id],
    queryFn: () => unwrap(api.GET("/api/v1/findings/{finding_id}", { params: { path: { finding_id: id } } })),
  });
  if (!data) return <ErrorNotice error={error} />;
  const { finding, closed_at, events, other_lives } = data;
  return (
    <Notice tone="info" role="status">
      <Link to={`/findings/${id}`}>{finding.summary}</Link> on {finding.host}{" "}
      {closed_at ? (
        <>
          was {events.at(-1)?.kind} on <Time at={closed_at} />.
          {other_lives.some((other) => !other.closed_at) && " The problem has come back since."}
        </>
      ) : (
        "is open, but is not among the findings here."
      )}
    </Notice>
  );
}
