import { Link } from "react-router";
import { plural, withStop } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";
import { Time } from "@/shared/ui/time";
import { useAlerting } from "./api";

/** On every page, because no mail can say that mail is not arriving. */
export function TroubleBanner() {
  const trouble = useAlerting().data?.trouble;
  if (!trouble) return null;
  return (
    <Notice tone="critical" role="alert" title="Alerts are not being delivered.">
      {plural(trouble.unsent, "message")} undelivered since <Time at={trouble.since} />. {withStop(trouble.reason)}{" "}
      <Link to="/alerts?show=unsent">See the outbox</Link>
    </Notice>
  );
}
