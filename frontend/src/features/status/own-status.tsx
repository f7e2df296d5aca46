import { Paper, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Fragment } from "react";
import { Link } from "react-router";
import { api, hasStatus, unwrap } from "@/shared/api/client";
import type { Schemas } from "@/shared/api/types";
import { Loading } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Hint } from "@/shared/ui/page";
import { type Tone, ToneBadge } from "@/shared/ui/status-badge";
import { Time } from "@/shared/ui/time";
import classes from "./status.module.css";

type Part = Schemas["PartOut"];

const STATES: Record<Part["state"], [Tone, string]> = {
  ok: ["ok", "OK"],
  warning: ["warning", "Warning"],
  failed: ["critical", "Failed"],
  unknown: ["unknown", "Unknown"],
  off: ["info", "Not set up"],
};
const PLACES: Record<string, [string, string]> = {
  agents: ["/hosts", "Open the hosts"],
  azure: ["/settings?tab=azure", "Open the Azure settings"],
  alerts: ["/alerts", "Open the alerts"],
};

export function OwnStatus() {
  const { data, error } = useQuery({
    queryKey: ["status"],
    queryFn: () => unwrap(api.GET("/api/v1/status")),
    refetchInterval: 10_000,
  });
  // Other pages keep their last data. Here that would be a green verdict on a server that is down.
  if (error) return <NoAnswer error={error} />;
  if (!data) return <Loading />;
  return (
    <Stack gap="sm" maw={1000}>
      <Verdict status={data} />
      <Paper withBorder component="ul" aria-label="Parts of Diskscape" className={classes.parts}>
        {data.checks.map((part) => (
          <PartRow key={part.name} part={part} />
        ))}
      </Paper>
      <Hint>
        Diskscape {data.version}, checked at <Time at={data.checked_at} />. On the server, <code>diskscape doctor</code>{" "}
        also tries the mail server, Azure, single sign-on and the public address.
      </Hint>
    </Stack>
  );
}

function Verdict({ status }: { status: Schemas["OwnStatusOut"] }) {
  if (status.state === "ok") {
    const isComplete = status.checks.every((part) => part.state === "ok");
    return (
      <Notice tone="ok" role="status" title="Diskscape is working.">
        {!isComplete && "Some parts are not set up yet. "}For the state of your SAP systems, see the{" "}
        <Link to="/">landscape</Link>.
      </Notice>
    );
  }
  return status.state === "warning" ? (
    <Notice tone="warning" role="status" title="Diskscape is working, but needs attention." />
  ) : (
    <Notice tone="critical" role="alert" title="Diskscape is not working fully.">
      A new disk problem could be missed. Fix the first failure first, because it may cause the others.
    </Notice>
  );
}

function PartRow({ part }: { part: Part }) {
  const [tone, label] = STATES[part.state];
  const place = part.state !== "ok" && PLACES[part.name];
  return (
    <li className={classes.part}>
      <strong>{part.title}</strong>
      <div>
        <ToneBadge tone={tone}>{label}</ToneBadge>
      </div>
      <div className={classes.words}>
        <div>{part.detail}</div>
        {part.cure && (
          <div className={classes.cure}>
            <WithCommands text={part.cure} /> {place && <Link to={place[0]}>{place[1]}</Link>}
          </div>
        )}
      </div>
    </li>
  );
}

function WithCommands({ text }: { text: string }) {
  return [...text.matchAll(/`([^`]+)`|[^`]+|`/g)].map(({ 0: words, 1: command, index }) => (
    <Fragment key={index}>{command ? <code>{command}</code> : words}</Fragment>
  ));
}

function NoAnswer({ error }: { error: Error }) {
  const title = hasStatus(error, 503) ? "Diskscape cannot serve requests." : "Diskscape does not answer properly.";
  return (
    <Notice tone="critical" role="alert" title={title}>
      {error.message} Run <code>diskscape doctor</code> on the server. Agents keep their reports meanwhile, and this
      page keeps trying.
    </Notice>
  );
}
