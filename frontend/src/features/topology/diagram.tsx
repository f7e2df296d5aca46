import { type ComponentProps, type KeyboardEvent, useEffect, useMemo, useRef, useState } from "react";
import { useRules } from "@/shared/api/rules";
import type { HostDetail } from "@/shared/api/types";
import { joined } from "@/shared/lib/format";
import type { Selection } from "@/shared/lib/selection";
import { neighbour } from "./arrow-keys";
import classes from "./diagram.module.css";
import { Edges } from "./edges";
import type { Graph, Source } from "./graph";
import { type Box, layOut, NODE_HEIGHT } from "./layout";
import { marksOf, worstOf } from "./marks";
import { DeviceNode, DiskNode, GroupNode, ShareNode, VolumeNode } from "./nodes";
import { shareFacts } from "./shares";
import { useUsage } from "./usage";
import type { Select, Selected } from "./use-selection";
import { belongsElsewhere, isDiskGroup, isOn, isUnjudged } from "./volumes";
import { diskCache, diskName, sourceTitle, unmountedNote } from "./wording";

// Above this many disks, each takes one line instead of two.
const ROOMY_UP_TO = 20;
const COMPACT_HEIGHT = 22;
const MARK_HEIGHT = 16;

export type ViewProps = { host: HostDetail; graph: Graph; sids?: string[]; selected: Selected | null; select: Select };

export function Diagram({ host, graph, sids, selected, select }: ViewProps) {
  const { findings } = host;
  const rules = useRules().data;
  const usageOf = useUsage(host.id);
  const compact = graph.sources.length > ROOMY_UP_TO;
  const layout = useMemo(
    () =>
      layOut(
        graph,
        (source) =>
          (compact && source.disk ? COMPACT_HEIGHT : NODE_HEIGHT) +
          marksOf(source, findings, rules).length * MARK_HEIGHT,
      ),
    [graph, findings, rules, compact],
  );
  const chain = selected?.chain ?? null;
  const root = useRef<HTMLFieldSetElement>(null);
  const [focusedId, setFocusedId] = useState<string | null>(null);
  const used = new Set(graph.devices.flatMap((device) => device.sourceKeys));
  const selectedId = selected && `${selected.kind}:${selected.key}`;

  // A selection made by a link or in the list of findings may lie off the screen, or beneath a phone's sheet.
  useEffect(() => {
    if (!selectedId || selectedId.startsWith("group:")) return;
    const pressed = root.current?.querySelector("[aria-pressed=true]");
    const target = pressed ?? root.current?.querySelector("button[data-lit=true]");
    target?.scrollIntoView({ block: pressed || isInView(target) ? "nearest" : "center", inline: "nearest" });
  }, [selectedId]);

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const next = neighbour(event.currentTarget, event.target as HTMLElement, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  }

  function node(kind: Selection["kind"], key: string, { top, height }: Box, lit: boolean | undefined) {
    // The diagram is one tab stop, and the arrow keys move within it.
    const id = `${kind}:${key}`;
    const isEntry = selected && selected.kind !== "finding" ? selectedId === id : kind === "source" && top === 0;
    return {
      type: "button",
      className: classes.node,
      style: { top, height },
      tabIndex: (focusedId ? focusedId === id : isEntry) ? 0 : -1,
      "aria-pressed": selectedId === id,
      "data-lit": lit,
      onFocus: () => setFocusedId(id),
      onBlur: () => setFocusedId(null),
      onClick: () => select({ hostId: host.id, kind, key }),
    } satisfies ComponentProps<"button"> & { "data-lit": unknown };
  }

  function sourceNode({ item, ...box }: Box & { item: Source }) {
    const { key, disk, share } = item;
    const props = node("source", key, box, chain?.sources.has(key));
    const marks = marksOf(item, findings, rules);
    const cache = disk && diskCache(disk);
    const spoken = [
      sourceTitle(item),
      share?.service_level,
      item.disk ? diskName(item.disk) : shareFacts(item),
      cache && `host cache ${cache}`,
      ...marks.map((mark) => `${mark.severity}: ${mark.text}`),
    ];
    return (
      <button
        key={key}
        {...props}
        className={`${classes.node} ${classes.pair}`}
        aria-label={joined(spoken, ", ")}
        data-disk={disk && key}
        data-share={share && key}
        data-severity={worstOf(marks)}
      >
        {item.disk ? (
          <DiskNode disk={item.disk} marks={marks} compact={compact} />
        ) : (
          <ShareNode source={item} marks={marks} />
        )}
      </button>
    );
  }

  return (
    <div className={classes.scroller}>
      <Headings graph={graph} />
      <fieldset
        ref={root}
        className={classes.diagram}
        style={{ height: layout.height }}
        aria-label={`Diagram of ${host.name}. The arrow keys move, and Enter selects.`}
        onKeyDown={onKeyDown}
      >
        <Edges layout={layout} chain={chain} />
        <div style={{ gridColumn: "2 / -1", pointerEvents: "none" }}>
          {layout.sources.map(
            ({ item: { key, disk }, ...box }) =>
              disk &&
              !used.has(key) && (
                <span key={key} className={classes.note} style={box}>
                  {unmountedNote(disk)}
                </span>
              ),
          )}
        </div>
        <div data-column style={{ gridColumn: 1 }}>
          {layout.sources.map(sourceNode)}
        </div>
        <div data-column style={{ gridColumn: 3 }}>
          {layout.groups.map(({ item: name, ...box }) => {
            const lit = chain
              ? graph.devices.some(({ key, group }) => group === name && chain.devices.has(key))
              : undefined;
            return (
              <button key={name} {...node("group", name, box, lit)} aria-label={`Volume group ${name}`}>
                <GroupNode
                  name={name}
                  offsets={layout.junctions.flatMap(({ y, devices }) =>
                    devices[0]?.item.group === name ? [y - box.top] : [],
                  )}
                />
              </button>
            );
          })}
        </div>
        <div data-column style={{ gridColumn: 5 }}>
          {layout.devices.map(({ item, ...box }) => (
            <button key={item.key} {...node("volume", item.key, box, chain?.devices.has(item.key))}>
              <DeviceNode device={item} foreign={item.volumes.every((volume) => belongsElsewhere(volume, sids))} />
            </button>
          ))}
        </div>
        <div data-column style={{ gridColumn: 7 }}>
          {layout.volumes.map(({ item: volume, ...box }) => (
            <button
              key={volume.key}
              {...node("mount", volume.key, box, chain?.volumes.has(volume.key))}
              className={`${classes.node} ${classes.pair}`}
              data-mount={volume.key}
            >
              <VolumeNode
                volume={volume}
                usage={usageOf(volume)}
                severity={worstOf(findings.filter((finding) => isOn(finding, volume)))}
                unjudged={isUnjudged(volume, host)}
                foreign={belongsElsewhere(volume, sids)}
                corrected={host.corrections.some((correction) => correction.mount === volume.key)}
              />
            </button>
          ))}
        </div>
      </fieldset>
    </div>
  );
}

function Headings({ graph }: { graph: Graph }) {
  const hasShares = graph.sources.some((source) => source.share);
  const hasGroups = graph.devices.some((device) => device.volumes.some(isDiskGroup));
  return (
    <div className={classes.headings} aria-hidden>
      <div className={classes.pair}>
        <span>{hasShares ? "Azure disk or share" : "Azure disk and host cache"}</span>
        <span style={{ gridColumn: 3 }}>{hasShares ? "LUN or server" : "LUN and device"}</span>
      </div>
      <span style={{ gridColumn: 3 }}>Volume group</span>
      <span style={{ gridColumn: 5 }}>Volume, its limit</span>
      <div className={classes.pair} style={{ gridColumn: 7 }}>
        <span>{hasGroups ? "Mount or group, ceiling" : "Mount and ceiling"}</span>
        <span style={{ gridColumn: 3 }}>Role and SID</span>
      </div>
    </div>
  );
}

function isInView(element: Element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= window.innerHeight;
}
