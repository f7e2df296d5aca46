import { useHasRole } from "@/shared/api/session";
import type { SystemDetail } from "@/shared/api/types";
import { joined, plural, withStop } from "@/shared/lib/format";
import { DATABASES, ENVIRONMENTS } from "@/shared/lib/labels";
import { SystemLinks } from "@/shared/ui/links";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { isOff } from "@/shared/ui/power-state";
import { StatusBadge, ToneBadge } from "@/shared/ui/status-badge";
import { SystemBadges } from "@/shared/ui/system-badges";

export function SystemSummary({ system }: { system: SystemDetail }) {
  const databases = system.databases.map((database) => DATABASES[database]).join(", ");
  const off = system.hosts.filter(isOff).length;
  return (
    <>
      <StatusBadge status={system.status} stale={system.stale} />
      {system.stale && <ToneBadge tone="stale" />}
      <SystemBadges system={system} />
      {off > 0 && (
        <ToneBadge tone="unknown">{off === system.hosts.length ? "Off" : `${plural(off, "host")} off`}</ToneBadge>
      )}
      <Hint>
        {joined([
          system.description,
          ENVIRONMENTS[system.environment],
          system.landscape !== "default" && `landscape ${system.landscape}`,
          databases,
          system.application_only && "application only",
        ])}
        {system.database_system && (
          <>
            {" · "}database system <SystemLinks systems={[system.database_system]} />
          </>
        )}
      </Hint>
    </>
  );
}

export function UnknownNotice({ system }: { system: SystemDetail }) {
  const isOperator = useHasRole("operator");
  if (!system.unknown_reason) return null;
  const lacksEvidence = system.hosts.some((host) => system.unknown_reason?.startsWith(`${host.name}:`));
  return (
    <Notice tone="unknown" title={system.status === "unknown" ? "Why it is unknown:" : "There may be more faults:"}>
      {withStop(system.unknown_reason)}{" "}
      {lacksEvidence
        ? "That host’s panel below lists what was not evaluated, with any collection errors and corrections. It is judged again at its next report or sweep."
        : isOperator
          ? "Use “Edit system” for that. If it has a database volume at an unusual path, select the mount and correct its role."
          : "An operator can do that."}
    </Notice>
  );
}
