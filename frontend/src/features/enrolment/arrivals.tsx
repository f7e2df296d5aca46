import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { plural } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";

type Token = Schemas["EnrolmentTokenOut"];

// Someone is watching, with a shell beside the page.
const WATCH_MS = 3_000;

async function getArrivals(token: Token) {
  const [tokens, claims] = await Promise.all([
    unwrap(api.GET("/api/v1/enrolment-tokens")),
    unwrap(api.GET("/api/v1/host-claims")),
  ]);
  // A claim does not name its token, so these are the machines that have asked since it was made.
  const recent = claims.items.filter((claim) => Date.parse(claim.last_seen_at) >= Date.parse(token.created_at));
  return {
    enrolled: tokens.items.find((each) => each.id === token.id)?.hosts_enrolled ?? 0,
    refused: recent.map((claim) => claim.hostname),
  };
}

export function Arrivals({ token }: { token: Token }) {
  const { enrolled = 0, refused = [] } =
    useQuery({ queryKey: ["arrivals", token.id], queryFn: () => getArrivals(token), refetchInterval: WATCH_MS }).data ??
    {};
  return (
    <>
      {enrolled === 0 && refused.length === 0 && (
        <Hint>No host has enrolled with this token yet. This page updates by itself.</Hint>
      )}
      {enrolled > 0 && (
        <Notice
          tone="info"
          role="status"
          title={`${plural(enrolled, "host has", "hosts have")} enrolled with this token.`}
        >
          A host sends its first report at once. <Link to="/hosts">See the result under Hosts</Link>
        </Notice>
      )}
      {refused.length > 0 && (
        <Notice tone="warning" role="status" title={`Waiting for your decision: ${refused.join(", ")}.`}>
          A machine that looks like a known host cannot report until you accept it.{" "}
          <Link to="/hosts?tab=refused">Decide under Refused machines</Link>
        </Notice>
      )}
    </>
  );
}
