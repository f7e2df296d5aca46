import type { Disk } from "@/shared/api/types";
import { formatBytes, joined, plural } from "@/shared/lib/format";
import type { Level } from "@/shared/lib/waived";
import { ToneIcon } from "@/shared/ui/status-badge";
import { binding, type Ceiling, figures } from "./ceiling-wording";
import classes from "./diagram.module.css";
import type { Device, ShareSource } from "./graph";
import { type Mark, worstOf } from "./marks";
import { declarationOf, shareFacts, shareName, shareServer, shareService } from "./shares";
import { type Gauge, peakGauge, spaceGauge, type Usage } from "./usage";
import { isDiskSet, type Volume } from "./volumes";
import { deviceFacts, deviceName, diskCache, diskFacts, diskName, diskSlot, roleLabel, roleNotes } from "./wording";

// What is drawn inside the diagram's buttons. Text that may be cut short is repeated in a title.

const Name = ({ children }: { children: string }) => (
  <span className={classes.name} title={children}>
    {children}
  </span>
);

// The disks of a VM share the start of their names.
const KEPT_END = 10;

const DiskName = ({ children }: { children: string }) => (
  <span className={`${classes.name} ${classes.shortened}`} title={children}>
    <span>{children.slice(0, -KEPT_END)}</span>
    <span>{children.slice(-KEPT_END)}</span>
  </span>
);

const GaugeBar = ({ gauge }: { gauge: Gauge | undefined }) =>
  gauge && (
    <span className={classes.gauge} title={gauge.title}>
      {gauge.share !== undefined && (
        <span className={classes.bar}>
          <span style={{ width: `${Math.min(gauge.share, 1) * 100}%` }} />
        </span>
      )}
      <span className={classes.detail}>{gauge.text}</span>{" "}
    </span>
  );

const Detail = ({ children }: { children: string }) => (
  <span className={classes.detail} title={children}>
    {children}
  </span>
);

const CeilingLine = ({ volume: { ceiling }, words }: { volume: Volume; words: (ceiling: Ceiling) => string }) =>
  ceiling && (
    <span className={classes.detail} title={`Ceiling: ${ceiling.summary}`}>
      {words(ceiling)}
    </span>
  );

const Marks = ({ marks }: { marks: Mark[] }) =>
  marks.map((mark) => (
    <span key={mark.text} className={classes.mark} data-tone={mark.severity}>
      <ToneIcon tone={mark.severity} size={13} />
      <Name>{mark.text}</Name>
    </span>
  ));

export function DiskNode({ disk, marks, compact }: { disk: Disk; marks: Mark[]; compact: boolean }) {
  const cache = diskCache(disk);
  const untraced = cache === "unknown";
  const facts = joined([diskFacts(disk), disk.write_accelerator && (compact ? "WA" : "Write Accelerator")]);
  const device = disk.device?.replace("/dev/", "") ?? "no device";
  return (
    <>
      <span className={classes.box} data-tone={worstOf(marks)} data-dashed={untraced}>
        <span className={classes.line}>
          {compact && disk.name ? <Name>{facts}</Name> : <DiskName>{diskName(disk)}</DiskName>}
          {cache && (
            <span className={classes.cache} data-tone={worstOf(marks.filter((mark) => mark.cache))} title="Host cache">
              {untraced ? "cache unknown" : cache}
            </span>
          )}
        </span>
        {!compact && <Detail>{facts}</Detail>}
        <Marks marks={marks} />
      </span>
      <span className={classes.link} data-broken={disk.kind === "unmapped"} />
      <span className={classes.box} data-dashed={!disk.device || disk.kind === "unmapped"}>
        {compact ? (
          <span className={classes.line}>
            <span className={classes.slot}>{diskSlot(disk)}</span> <Detail>{device}</Detail>
          </span>
        ) : (
          <>
            <Name>{diskSlot(disk)}</Name> <Detail>{device}</Detail>
          </>
        )}
      </span>
    </>
  );
}

export function ShareNode({ source, marks }: { source: ShareSource; marks: Mark[] }) {
  const { share } = source;
  return (
    <>
      <span className={classes.box} data-tone={worstOf(marks)} data-dashed={!share.name && !declarationOf(source)}>
        <span className={classes.line}>
          <DiskName>{shareName(share)}</DiskName>
          {share.service_level && (
            <span className={classes.cache} title="Service level">
              {share.service_level}
            </span>
          )}
        </span>
        <Detail>{shareFacts(source)}</Detail>
        <Marks marks={marks} />
      </span>
      <span className={classes.link} />
      <span className={classes.box}>
        <Name>{shareService(share)}</Name> <Detail>{shareServer(share)}</Detail>
      </span>
    </>
  );
}

/** The name stands wherever an edge crosses, since a group can be taller than the screen. */
export function GroupNode({ name, offsets }: { name: string; offsets: number[] }) {
  return (
    <span className={classes.group}>
      {offsets.map((top) => (
        <span key={top} className={classes.name} style={{ top }} title={name}>
          {name}
        </span>
      ))}
    </span>
  );
}

export function DeviceNode({ device, foreign }: { device: Device; foreign: boolean }) {
  return (
    <span className={classes.box} data-dashed={foreign || isDiskSet(device.volumes[0])}>
      <Name>{deviceName(device.volumes[0])}</Name> <Detail>{deviceFacts(device.volumes[0])}</Detail>{" "}
      <CeilingLine volume={device.volumes[0]} words={binding} />
    </span>
  );
}

type VolumeProps = {
  volume: Volume;
  usage: Usage;
  severity?: Level;
  unjudged: boolean;
  foreign: boolean;
  corrected: boolean;
};

export function VolumeNode({ volume, usage, severity, unjudged, foreign, corrected }: VolumeProps) {
  // As in a status, what could not be judged outranks a finding that only informs or is waived.
  const tone = unjudged && (!severity || severity === "info" || severity === "waived") ? "unknown" : severity;
  const role = roleLabel(volume);
  const notes = joined([
    roleNotes(volume),
    !!volume.device_file_count && plural(volume.device_file_count, "device file"),
  ]);
  return (
    <>
      <span className={classes.box} data-dashed={foreign || isDiskSet(volume)}>
        <Name>{volume.key}</Name>{" "}
        <span className={classes.line}>
          <Detail>{joined([volume.kind, formatBytes(volume.size_bytes)])}</Detail>{" "}
          {tone && tone !== "info" && (
            <span className={classes.mark} data-tone={tone}>
              <ToneIcon tone={tone} size={13} />
              {tone === "unknown" ? "not checked" : tone}
            </span>
          )}
        </span>{" "}
        <CeilingLine volume={volume} words={figures} />{" "}
        <span className={classes.line}>
          <GaugeBar gauge={usage.space && spaceGauge(usage.space)} />
          <GaugeBar gauge={usage.peak && peakGauge(usage.peak, volume)} />
        </span>
      </span>
      {(role || volume.sid) && (
        <>
          <span className={classes.link} />
          <span className={classes.box} data-dashed={foreign || volume.suspected}>
            <Name>{role || "no role"}</Name>{" "}
            <Detail>
              {joined([
                volume.sids.join(", ") || (volume.database && "no SID"),
                foreign ? "other SID" : corrected && !isDiskSet(volume) && "corrected",
              ])}
            </Detail>{" "}
            {notes && <Detail>{notes}</Detail>}
          </span>
        </>
      )}
    </>
  );
}
