import { Group, Stack } from "@mantine/core";
import { formatTime, plural, withStop } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/use-url-state";
import { Choice } from "@/shared/ui/choice";
import { CopyButton } from "@/shared/ui/copy-button";
import { DataTable } from "@/shared/ui/data-table";
import { FileLink } from "@/shared/ui/file-link";
import { Fold } from "@/shared/ui/fold";
import { Loaded } from "@/shared/ui/loaded";
import { Notice } from "@/shared/ui/notice";
import { Hint, Section } from "@/shared/ui/page";
import { TextButton } from "@/shared/ui/text-button";
import { csvPath, type HostLoad, type HostVerdict, type Scope, useHostLoad, useVerdicts } from "./api";
import { Graphs } from "./graphs";
import { aboutSources, MonitorNotices, useMonitor } from "./monitor";
import { NoLoad } from "./no-load";
import { HOUR_MS, paramsOf, scaled, spanOf, usePeriod } from "./period";
import { PeriodPicker } from "./period-picker";
import { formatDuration } from "./points";
import { RecordingButton } from "./recording";
import { Verdicts } from "./verdicts";

const ONE_LINE = { whiteSpace: "nowrap" };

export function LoadTab({ scope }: { scope: Scope }) {
  const url = useUrlState();
  const { period } = usePeriod();
  const query = useVerdicts(scope, period);
  const monitor = useMonitor(scope, period);
  const hosts = query.data?.hosts ?? [];
  const host = hosts.find((each) => each.id === url.id("host")) ?? hosts[0];
  const hasLoad = hosts.some((each) => each.last_sample_at);
  return (
    <>
      {(hasLoad || monitor.hosts.length > 0 || !query.data) && <PeriodPicker />}
      <Loaded query={query}>
        {() => (
          <Stack gap="sm" aria-busy={query.isPlaceholderData} opacity={query.isPlaceholderData ? 0.5 : 1}>
            {hasLoad && <Verdicts hosts={hosts} named={"system_id" in scope} />}
            <MonitorNotices monitor={monitor} hostId={host?.id} />
            <Group gap="xs">
              {hosts.length > 1 && (
                <Choice
                  aria-label="Host"
                  size="xs"
                  choices={Object.fromEntries(hosts.map(({ id, name }) => [id, name]))}
                  value={String(host?.id)}
                  onChange={(id: string) => url.set({ host: id }, { replace: true })}
                />
              )}
              {hasLoad && host && (
                <>
                  <CopyButton label="Copy a link to this period" text={linkTo(host)} />
                  <FileLink path={csvPath(scope, period)} size="compact-xs">
                    Download CSV
                  </FileLink>
                </>
              )}
              {host && <RecordingButton host={host} />}
            </Group>
            {Object.entries(host?.problems ?? {}).map(([file, problem]) => (
              <Notice key={file} tone="warning" title={`${file}:`}>
                {withStop(problem)}
              </Notice>
            ))}
            {host?.last_sample_at ? (
              <OfHost key={host.id} host={host} />
            ) : (
              !monitor.isAsking && <NoLoad name={host?.name} />
            )}
          </Stack>
        )}
      </Loaded>
    </>
  );
}

/** With fixed times, so that it shows the same tomorrow. */
function linkTo(host: HostVerdict) {
  const params = new URLSearchParams({ tab: "load", host: String(host.id), ...paramsOf(spanOf(host)) });
  return `${window.location.origin}${window.location.pathname}?${params}`;
}

function OfHost({ host }: { host: HostVerdict }) {
  const { period, show } = usePeriod();
  const last = Date.parse(host.last_sample_at ?? "");
  return (
    <Loaded query={useHostLoad(host.id, period)}>
      {(load) =>
        load.series.length === 0 ? (
          <Hint>
            There are no samples of {host.name} in this period. The latest is from {formatTime(last)}.{" "}
            <TextButton onClick={() => show({ from: last - 24 * HOUR_MS, to: last })}>Show that day</TextButton>
          </Hint>
        ) : (
          <>
            <Events load={load} />
            <Section title={`Load of ${host.name}`} about={aboutSources(load)}>
              <Graphs load={load} />
            </Section>
          </>
        )
      }
    </Loaded>
  );
}

function Events({ load: { episodes, episode_total: total, changes } }: { load: HostLoad }) {
  const { show } = usePeriod();
  const cut = total > episodes.length ? `, of which the ${episodes.length} longest are shown` : "";
  return (
    <>
      {total > 0 && (
        <Fold summary={`${plural(total, "episode")} at a limit${cut}`}>
          <DataTable
            label="Episodes"
            rows={episodes}
            columns={{
              Start: ({ start, end }) => (
                <TextButton onClick={() => show(scaled(spanOf({ since: start, until: end }), 3))}>
                  <span style={ONE_LINE}>{formatTime(start)}</span>
                </TextButton>
              ),
              Length: ({ start, end }) => (
                <span style={ONE_LINE}>{formatDuration((Date.parse(end) - Date.parse(start)) / 1000)}</span>
              ),
              "What happened": ({ headline }) => headline,
              "What would have helped": ({ advice }) => advice.join(" "),
            }}
          />
        </Fold>
      )}
      {changes.length > 0 && (
        <Fold summary={plural(changes.length, "configuration change")}>
          <DataTable
            label="Configuration changes"
            rows={changes}
            columns={{ Time: ({ at }) => formatTime(at), Change: ({ text }) => text }}
          />
        </Fold>
      )}
    </>
  );
}
