import { Link } from "react-router";
import { useAzure } from "@/shared/api/overview";
import { joined, plural } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";

/** Says when cache settings are not being confirmed by Azure. */
export function AzureNotice() {
  const azure = useAzure().data;
  if (!azure) return null;
  if (azure.subscriptions.length === 0) {
    return (
      <Notice tone="info" title="Azure is not connected.">
        Cache settings come from the VMs' own metadata, which can be outdated. <Link to="/settings">Connect Azure</Link>
      </Notice>
    );
  }
  const failing = azure.subscriptions.filter((each) => each.error || each.stale).length;
  const missing = azure.unconfigured_subscriptions.length;
  const unlisted = azure.unlisted_hosts;
  if (!failing && !missing && !unlisted) return null;
  const title = joined(
    [
      failing > 0 && `${plural(failing, "Azure subscription")} could not be read.`,
      missing > 0 && `Hosts run in ${plural(missing, "subscription")} that Diskscape is not configured to read.`,
      unlisted > 0 &&
        `Azure does not list the VM of ${plural(unlisted, "host")}. It was deleted or moved, or Diskscape may not read it.`,
    ],
    " ",
  );
  return (
    <Notice tone="warning" title={title}>
      Their cache settings are old or unconfirmed.{" "}
      {failing || missing ? <Link to="/settings">See why</Link> : <Link to="/hosts">See the hosts</Link>}
    </Notice>
  );
}
