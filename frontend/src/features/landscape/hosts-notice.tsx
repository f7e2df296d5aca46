import { Link } from "react-router";
import type { Schemas } from "@/shared/api/types";
import { joined, plural } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";

/** What no row of the landscape shows. */
export function HostsNotice({ landscape }: { landscape: Schemas["LandscapeOut"] }) {
  const { critical, warning, unknown, ok } = landscape.unassigned_hosts;
  const unassigned = critical + warning + unknown + ok;
  const refused = landscape.refused_hosts;
  if (!unassigned && !refused) return null;
  const faults = joined([critical > 0 && `${critical} critical`, warning > 0 && `${warning} with warnings`], ", ");
  return (
    <Notice tone={critical ? "critical" : warning || refused ? "warning" : "info"} title="Not in the table below:">
      {unassigned > 0 && (
        <Link to="/hosts?tab=unassigned">
          {plural(unassigned, "host")} with no SID{faults && ` (${faults})`}
        </Link>
      )}
      {unassigned > 0 && refused > 0 && " and "}
      {refused > 0 && <Link to="/hosts?tab=refused">{plural(refused, "refused machine")} awaiting a decision</Link>}.
    </Notice>
  );
}
