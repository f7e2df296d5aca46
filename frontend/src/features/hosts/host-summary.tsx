import type { Host, HostDetail } from "@/shared/api/types";
import { isApplicationServer } from "@/shared/lib/application-server";
import { joined, withStop } from "@/shared/lib/format";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { isOff } from "@/shared/ui/power-state";
import { ToneBadge } from "@/shared/ui/status-badge";
import { Age, EvidenceAge, Time } from "@/shared/ui/time";

export const isFromAzureAlone = (host: Host) => host.origin === "azure";

export function AzureSource({ host }: { host: Host }) {
  if (host.azure_source !== "arm") return host.azure_source ? "VM metadata (unconfirmed)" : "not known";
  if (!host.arm_observed_at) return "az vm show, as imported";
  return (
    <>
      Azure, read <Age at={host.arm_observed_at} />
    </>
  );
}

export function HostSummary({ host }: { host: HostDetail }) {
  return (
    <>
      <Hint>
        {joined([
          isApplicationServer(host) && "Application server",
          host.vm_size,
          isOff(host) && `off (${host.power_state})`,
          isFromAzureAlone(host) ? "known from Azure alone" : "reported ",
        ])}
        {!isFromAzureAlone(host) && <EvidenceAge at={host.reported_at} stale={host.stale} />} · cache settings:{" "}
        <AzureSource host={host} />
      </Hint>
      <span role="status">{host.judging_owed && <ToneBadge tone="info">Checking a change…</ToneBadge>}</span>
    </>
  );
}

/** Why what is shown of a host may not be how it is now. */
export function HostWarnings({ host }: { host: HostDetail }) {
  return (
    <>
      {host.error && (
        <Notice tone="critical" title="The check failed, so you see an earlier state.">
          {withStop(host.error)} The server's log has the details.
        </Notice>
      )}
      {isOff(host) && (
        <Notice tone={host.stale ? "stale" : "unknown"} title="This VM is off.">
          Azure showed it as {host.power_state} <Age at={host.arm_observed_at} />.
          {host.reported_at && (
            <>
              {" "}
              The layout is that of its last report, <Time at={host.reported_at} />.
            </>
          )}
        </Notice>
      )}
      {!isOff(host) && !isFromAzureAlone(host) && (host.stale || !host.reported_at) && (
        <Notice tone="stale" title={host.reported_at ? "This evidence is old." : "This host has never reported."}>
          {host.reported_at && (
            <>
              The last report is from <Time at={host.reported_at} />.{" "}
            </>
          )}
          {host.origin === "agent" ? (
            <>
              Check that the VM is running, then read <code>journalctl -u diskscape-agent</code> on it.
            </>
          ) : (
            "No agent is enrolled for it. Send its report or import it again, or enrol its agent."
          )}
        </Notice>
      )}
      {host.topology?.vm?.stale && (
        <Notice tone="stale" title="The data from Azure is old.">
          The cache settings may have changed since. Either Azure cannot be read (Settings shows why), or it no longer
          lists this VM.
        </Notice>
      )}
    </>
  );
}
