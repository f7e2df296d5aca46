import { Anchor, Stack, Table } from "@mantine/core";
import { useEffect, useRef } from "react";
import { useRules } from "@/shared/api/rules";
import type { Disk } from "@/shared/api/types";
import { formatBytes, joined, plural } from "@/shared/lib/format";
import type { Selection } from "@/shared/lib/selection";
import { Hint } from "@/shared/ui/page";
import { ToneBadge } from "@/shared/ui/status-badge";
import { binding, figures } from "./ceiling-wording";
import type { ViewProps } from "./diagram";
import classes from "./diagram.module.css";
import type { ShareSource, Source } from "./graph";
import { marksOf } from "./marks";
import { shareFacts, shareName, shareServer, shareService } from "./shares";
import { belongsElsewhere, isDiskGroup, isUnjudged, type Volume } from "./volumes";
import {
  deviceFacts,
  deviceName,
  diskCache,
  diskFacts,
  diskName,
  roleLabel,
  roleNotes,
  sourceTitle,
  unmountedNote,
} from "./wording";

/** The diagram's facts, with a row for each disk or share of each volume. */
export function TopologyTable({ host, graph, sids, selected, select }: ViewProps) {
  const sourcesOf = (keys: string[]) => graph.sources.filter((source) => keys.includes(source.key));
  const volumes = graph.devices.flatMap((device) =>
    device.volumes.map((volume) => ({ volume, sources: sourcesOf(device.sourceKeys) })),
  );
  const unused = graph.sources.filter((source) => !volumes.some(({ sources }) => sources.includes(source)));
  const hasShares = graph.sources.some((source) => source.share);
  const headings = [
    volumes.some(({ volume }) => isDiskGroup(volume)) ? "Mount or group" : "Mount",
    "Role and SID",
    "Volume and ceiling",
    ...(hasShares
      ? ["LUN or share", "In Azure", "Host cache, findings"]
      : ["LUN and device", "Azure disk", "Host cache"]),
  ];
  const rules = useRules().data;
  const root = useRef<HTMLTableElement>(null);
  const selectedId = selected && `${selected.kind}:${selected.key}`;

  // A selection made by a link or in the list of findings may lie off the screen, or beneath a phone's sheet.
  useEffect(() => {
    if (!selectedId) return;
    const target =
      root.current?.querySelector("[aria-pressed=true]") ??
      root.current?.querySelector("[data-lit=true] [data-kind=source]");
    target?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selectedId]);

  const selector = (kind: Selection["kind"], key: string, text: string) => (
    <Anchor
      component="button"
      inherit
      ta="left"
      className={classes.selector}
      data-kind={kind}
      aria-pressed={selected?.kind === kind && selected.key === key}
      onClick={() => select({ hostId: host.id, kind, key })}
    >
      {text}
    </Anchor>
  );

  const lighting = (source: Source, volume?: Volume) =>
    selected?.chain.sources.has(source.key) &&
    (!volume || selected.chain.volumes.has(volume.key)) && { bg: "var(--accent-fill)", "data-lit": true };

  const sourceCells = (source: Source) => (
    <>
      <Table.Td>
        {selector("source", source.key, source.share ? shareName(source.share) : sourceTitle(source))}
        {source.share && <Hint>{shareServer(source.share)}</Hint>}
      </Table.Td>
      <Table.Td>{source.disk ? <AzureDisk disk={source.disk} /> : <AzureShare source={source} />}</Table.Td>
      <Table.Td>
        <Stack gap={2} align="start">
          {(source.disk && diskCache(source.disk)) ?? "–"}
          {marksOf(source, host.findings, rules).map((mark) => (
            <ToneBadge key={mark.text} tone={mark.severity}>
              {mark.text}
            </ToneBadge>
          ))}
        </Stack>
      </Table.Td>
    </>
  );

  const volumeCells = (volume: Volume, rowSpan: number) => (
    <>
      <Table.Td rowSpan={rowSpan}>
        {selector("mount", volume.key, volume.key)}
        <Hint>{joined([volume.kind, formatBytes(volume.size_bytes), isUnjudged(volume, host) && "not checked"])}</Hint>
        {!!volume.device_file_count && <Hint>{plural(volume.device_file_count, "device file")}</Hint>}
      </Table.Td>
      <Table.Td rowSpan={rowSpan}>
        {roleLabel(volume) || "–"}
        <Hint>
          {joined([volume.sids.join(", "), roleNotes(volume), belongsElsewhere(volume, sids) && "other SID"])}
        </Hint>
      </Table.Td>
      <Table.Td rowSpan={rowSpan}>
        {volume.vg && (
          <>
            {volume.vg}/<wbr />
          </>
        )}
        {deviceName(volume)}
        <Hint>{deviceFacts(volume)}</Hint>
        {volume.ceiling && (
          <div title={volume.ceiling.summary}>
            {figures(volume.ceiling)}
            <Hint>{binding(volume.ceiling)}</Hint>
          </div>
        )}
      </Table.Td>
    </>
  );

  return (
    <Table.ScrollContainer minWidth={860} type="native">
      <Table
        ref={root}
        aria-label={`Volumes and disks of ${host.name}`}
        fz={13}
        verticalSpacing={4}
        horizontalSpacing="xs"
        styles={{ td: { verticalAlign: "top" } }}
      >
        <Table.Thead>
          <Table.Tr>
            {headings.map((heading) => (
              <Table.Th key={heading} scope="col">
                {heading}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {volumes.flatMap(({ volume, sources }) =>
            sources.length ? (
              sources.map((source, index) => (
                <Table.Tr key={`${volume.key} ${source.key}`} {...lighting(source, volume)}>
                  {index === 0 && volumeCells(volume, sources.length)}
                  {sourceCells(source)}
                </Table.Tr>
              ))
            ) : (
              <Table.Tr key={volume.key}>
                {volumeCells(volume, 1)}
                <Table.Td colSpan={3}>
                  <Hint>No disk was found</Hint>
                </Table.Td>
              </Table.Tr>
            ),
          )}
          {unused.map((source) => (
            <Table.Tr key={source.key} {...lighting(source)}>
              <Table.Td colSpan={3}>
                <Hint>{source.disk && unmountedNote(source.disk)}</Hint>
              </Table.Td>
              {sourceCells(source)}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

function AzureDisk({ disk }: { disk: Disk }) {
  return (
    <>
      {diskName(disk)}
      <Hint>{joined([diskFacts(disk), disk.write_accelerator && "Write Accelerator"])}</Hint>
    </>
  );
}

function AzureShare({ source }: { source: ShareSource }) {
  return (
    <>
      {joined([shareService(source.share), source.share.service_level])}
      <Hint>{shareFacts(source)}</Hint>
    </>
  );
}
