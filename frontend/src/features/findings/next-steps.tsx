import { Box, Stack } from "@mantine/core";
import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import type { HostDetail, NextStep, Status, SystemDetail } from "@/shared/api/types";
import { isApplicationServer } from "@/shared/lib/application-server";
import { asSentence, plural } from "@/shared/lib/format";
import { selecting } from "@/shared/lib/selection";
import { Fold } from "@/shared/ui/fold";
import { HostCommand } from "@/shared/ui/host-command";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { mergeSteps } from "./steps";

const NO_DATABASE = "no-database";

export function HostNextSteps({ host }: { host: HostDetail }) {
  if (host.retired_at || host.next_steps.length === 0) return null;
  return (
    <Steps status={host.status}>
      {host.next_steps.map((step) => (
        <Step key={`${step.step} ${step.command}`} step={step}>
          <Declarable host={host} code={step.code} />
        </Step>
      ))}
    </Steps>
  );
}

/** `settings` opens the system's settings, for the steps that are taken there. */
export function SystemNextSteps({ system, settings }: { system: SystemDetail; settings: ReactNode }) {
  const isApplicationTier = system.hosts.every(isApplicationServer);
  const own = system.next_steps.map((step) =>
    step.code === NO_DATABASE && isApplicationTier
      ? { ...step, reasons: [`Only the application tier of ${system.sid} is known`] }
      : step,
  );
  const steps = mergeSteps(own, system.hosts);
  if (steps.length === 0 && !system.unknown_reason) return null;
  return (
    <Steps status={system.status}>
      {steps.length === 0 && <li>{asSentence(system.unknown_reason ?? "")}</li>}
      {steps.map(({ hosts, ...step }) => (
        <Step key={`${step.step} ${step.command}`} step={step} where={<HostLinks hosts={hosts} />}>
          {step.code === NO_DATABASE && <Box mt={4}>{settings}</Box>}
          {hosts[0] && hosts.length === 1 && <Declarable host={hosts[0]} code={step.code} />}
        </Step>
      ))}
    </Steps>
  );
}

/** Beside a warning or a critical finding, the steps are the lesser matter. */
function Steps({ status, children }: { status: Status; children: ReactNode }) {
  const list = (
    <Stack component="ol" gap={8} my={2} pl="lg" fz={13.5} style={{ overflowWrap: "anywhere" }}>
      {children}
    </Stack>
  );
  return (
    <section aria-label="Next steps">
      {status === "unknown" ? (
        <Notice tone="unknown" title="Why it is unknown, and what to do:">
          {list}
        </Notice>
      ) : (
        <Fold summary="There may be more problems. To let Diskscape check everything:" open>
          {list}
        </Fold>
      )}
    </section>
  );
}

/** The reasons for one step are much alike, and each host's panel lists them all. */
function Step({ step, where, children }: { step: NextStep; where?: ReactNode; children: ReactNode }) {
  const [reason = "", ...more] = step.reasons;
  return (
    <li>
      <Hint>
        {where}
        {asSentence(more.length ? `${reason} (and ${plural(more.length, "more such reason")})` : reason)}
      </Hint>
      {step.step}
      {step.command && <HostCommand command={step.command} />}
      {children}
    </li>
  );
}

function HostLinks({ hosts }: { hosts: HostDetail[] }) {
  return hosts.map(({ id, name }, index) => (
    <strong key={id}>
      <Link to={`/hosts/${id}`}>{name}</Link>
      {index + 1 < hosts.length ? ", " : ": "}
    </strong>
  ));
}

/** The volumes for which a declaration would settle the step. */
function Declarable({ host, code }: { host: HostDetail; code: string }) {
  if (code !== "share-unknown" && code !== "foreign-store") return null;
  const waiting = host.not_evaluated.flatMap((entry) => (entry.blinds && entry.code === code ? entry.mounts : []));
  const volumes = [...(host.topology?.volumes ?? []), ...(host.topology?.disk_groups ?? [])];
  const keys = volumes.flatMap(({ key, can_be_declared: can }) => (can && key && waiting.includes(key) ? [key] : []));
  if (keys.length === 0) return null;
  return (
    <Hint>
      To declare the storage, select{" "}
      {keys.map((key, index) => (
        <Fragment key={key}>
          {index > 0 && ", "}
          <Link to={{ search: selecting({ hostId: host.id, kind: "mount", key }) }} replace>
            {key}
          </Link>
        </Fragment>
      ))}
      .
    </Hint>
  );
}
