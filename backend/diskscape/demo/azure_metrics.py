"""Azure Monitor's metrics of made-up machines, for the stand-in, with the habits of the real service."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from math import inf, pi, sin

from pydantic import TypeAdapter

from diskscape.core.model.samples import SPLIT
from diskscape.core.sources.parsing import Json
from diskscape.demo import arm_bodies
from diskscape.demo.machine import Disk, Machine, NetAppVolume
from diskscape.demo.made_up_load import Schedule, Work, as_load

_DEFAULT_TOP, _DAY = 10, 86400
_CACHE_HITS, _CACHED_IOPS = 0.6, 80_000
Values = dict[tuple[str, int | None], float]
"""By a metric's name and LUN."""


@dataclass
class Metrics:
    schedules: dict[str, Schedule] = field(default_factory=dict)
    """By the machine's name. Azure has no series for the others."""
    failing: set[str] = field(default_factory=set)
    """The metrics that fail inside a 200."""
    longest: timedelta = timedelta(days=31)
    """A longer timespan is cut without a word."""
    cached_mbps: int = 800
    """The cached limit of every VM, whether it is published or not."""

    def __call__(self, path: str, query: dict[str, str], machines: list[Machine]) -> Json | None:
        resource = path.rpartition("/providers/")[0]
        if (found := next(_owners(resource, machines), None)) is None:
            return None
        (machine, mount), interval = found, query.get("interval", "PT1M")
        since, until = map(datetime.fromisoformat, query["timespan"].split("/"))
        since, step = (
            max(since, until - self.longest),
            int(TypeAdapter(timedelta).validate_python(interval).total_seconds()),
        )
        starts = range(int(since.timestamp()), int(until.timestamp()), step)
        # A long point is the average of a few minutes from all over it.
        minutes = range(starts.start, starts.stop, max(60, step // 4 if step > 300 else 60))
        points: dict[tuple[str, int | None], dict[int, list[float]]] = {}
        if schedule := self.schedules.get(machine.name):
            for time, values in (
                _of_volume(machine, mount, minutes, schedule) if mount else self._of_vm(machine, minutes, schedule)
            ):
                for (name, lun), value in values.items():
                    series = points.setdefault((name, lun if "$filter" in query else None), {})
                    series.setdefault(time - (time - starts.start) % step, []).append(value)
        stamps, top = {start: _stamp(start) for start in starts}, int(query.get("top", _DEFAULT_TOP))
        metrics = []
        for name in query["metricnames"].split(","):
            own = [_series(lun, stamps, each) for (of, lun), each in points.items() if of == name][:top]
            failure = {"timeseries": [], "errorCode": "InternalError", "errorMessage": "The metric cannot be read now."}
            metrics.append(
                {"id": f"{path}/{name}", "type": "Microsoft.Insights/metrics", "name": _name(name), "unit": "Count"}
                | (failure if name in self.failing else {"timeseries": own, "errorCode": "Success"})
            )
        timespan = f"{_stamp(starts.start)}/{_stamp(starts.stop)}"
        return {
            "cost": 0,
            "timespan": timespan,
            "interval": interval,
            "value": metrics,
            "resourceregion": arm_bodies.LOCATION,
        }

    def _of_vm(self, machine: Machine, minutes: range, schedule: Schedule) -> Iterator[tuple[int, Values]]:
        load = as_load(machine, ((minute, 60) for minute in minutes), schedule)
        disks: dict[str, Disk] = {"os": machine.os_disk} | {f"lun-{disk.lun}": disk for disk in machine.disks}
        limits = {key: arm_bodies.managed_disk(machine, disk)["properties"] for key, disk in disks.items()}
        sizes = (each["capabilities"] for each in arm_bodies.skus() if each["name"] == machine.size)
        size = {each["name"]: each["value"] for each in next(sizes, ())}
        of_vm = {
            "VM Uncached": (
                float(size.get("UncachedDiskIOPS", inf)),
                float(size.get("UncachedDiskBytesPerSecond", inf)),
            ),
            "VM Cached": (_CACHED_IOPS, self.cached_mbps * 1e6),
        }
        for index, time in enumerate(load.starts):
            values: Values = {}
            totals = {name: [0.0, 0.0] for name in of_vm}
            for key, disk in disks.items():
                reads, writes, read_bytes, write_bytes, _, ms = (load.series[key][name][index] for name in SPLIT)
                missed = 1 if disk.caching == "None" else 1 - _CACHE_HITS
                iops, moved = reads * missed + writes, read_bytes * missed + write_bytes
                used = 100 * moved / (limits[key].get("diskMBpsReadWrite", inf) * 1e6)
                own = {
                    "Read Operations/Sec": reads,
                    "Write Operations/Sec": writes,
                    "Read Bytes/sec": read_bytes,
                    "Write Bytes/sec": write_bytes,
                    "IOPS Consumed Percentage": min(100 * iops / limits[key].get("diskIOPSReadWrite", inf), 100),
                    "Bandwidth Consumed Percentage": min(used, 100),
                    **({} if machine.nvme else {"Latency": ms}),
                    **(
                        {}
                        if time % 300
                        else {"Used Burst BPS Credits Percentage": 100 * (used > 95 and disk.gib <= 512)}
                    ),
                }
                values |= {(f"{'OS' if key == 'os' else 'Data'} Disk {name}", disk.lun): it for name, it in own.items()}
                counted = {"VM Uncached": (iops, moved), "VM Cached": (reads + writes, read_bytes + write_bytes)}
                for name in counted if missed < 1 else ["VM Uncached"]:
                    totals[name] = [sum(pair) for pair in zip(totals[name], counted[name], strict=True)]
            for name, limit in of_vm.items():
                for kind, total, most in zip(("IOPS", "Bandwidth"), totals[name], limit, strict=True):
                    values[f"{name} {kind} Consumed Percentage", None] = min(100 * total / most, 100)
            yield time, values


def _owners(resource: str, machines: list[Machine]) -> Iterator[tuple[Machine, str | None]]:
    """The machine, and for a NetApp volume its mount point."""
    for machine in machines:
        if machine.resource_id.lower() == resource:
            yield machine, None
        for mount, source in machine.mounts.items():
            share = machine.shares.get(source) if isinstance(source, str) else None
            if isinstance(share, NetAppVolume) and arm_bodies.netapp_volume(share)["id"].lower() == resource:
                yield machine, mount


def _of_volume(machine: Machine, mount: str, minutes: range, schedule: Schedule) -> Iterator[tuple[int, Values]]:
    share = machine.shares[str(machine.mounts[mount])]
    limit = (isinstance(share, NetAppVolume) and share.mibps) or inf
    for time in minutes:
        if (works := schedule(time)) is not None:
            work = works.get(mount, Work())
            own = {"ThroughputLimitReached": float((work.reads + work.writes) * work.kib / 1024 >= 0.99 * limit)}
            for way, count in (("Read", work.reads), ("Write", work.writes)):
                own |= {
                    f"{way}Iops": count,
                    f"{way}Throughput": count * work.kib * 1024,
                    f"Average{way}Latency": work.ms,
                }
            yield time, {(name, None): value for name, value in own.items()}


def _stamp(time: int) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _name(name: str) -> Json:
    return {"value": name, "localizedValue": name}


def _series(lun: int | None, stamps: Mapping[int, str], points: Mapping[int, list[float]]) -> Json:
    data = [
        {"timeStamp": stamp} | ({"average": round(sum(own) / len(own), 2)} if (own := points.get(start)) else {})
        for start, stamp in stamps.items()
    ]
    return {"metadatavalues": [] if lun is None else [{"name": _name("lun"), "value": str(lun)}], "data": data}


def with_a_nightly_data_load(time: int) -> Mapping[str, Work] | None:
    """For the demo's HANA host that is known from Azure alone. Ten minutes of each day have no values."""
    minute, busy = time % _DAY // 60, 0.25 + max(sin(2 * pi * (time % _DAY / _DAY - 0.25)), 0)
    data = Work.streaming(write_mbps=600) if 80 <= minute < 125 else Work(200 * busy, 700 * busy, 128, 3)
    return None if 300 <= minute < 310 else {"/": Work(2, 12), "/hana/data": data, "/hana/log": Work(0, 500 * busy, 16)}
