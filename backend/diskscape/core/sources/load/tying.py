"""Ties the devices of a recording to the stores and volumes of a host.

A device's name and number hold for one boot. Those of another boot count only where the recording itself bears them
out: where the load of each volume shows on the disks that the host has beneath it.
"""

import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from math import inf
from operator import mul
from string import ascii_lowercase
from typing import NamedTuple

from diskscape.core.model.host import Host
from diskscape.core.model.load import Boot, Device, Load, Recording, distinct, store_key, volume_key
from diskscape.core.model.paths import mapper_name
from diskscape.core.model.samples import Columns, Samples, filled, joined
from diskscape.core.model.thinning import either
from diskscape.core.model.volumes import Volume
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.outputs import LOAD_FOLDER, is_load_file, names_of
from diskscape.core.sources.capture.text import normalise, printable
from diskscape.core.sources.linux.lsblk import BlockDevice, parse_lsblk
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.reading import read_recording
from diskscape.core.sources.parsing import Unreadable, device_name

_SCSI_MAJORS = (8, *range(65, 72), *range(128, 136))
_DYNAMIC_MAJORS = range(240, 255)
_HIDDEN_PATH = re.compile(r"(nvme\d+)c\d+(n\d+)")
_TOLERANCE, _NOISE_BYTES_PER_S = 1.25, 50_000
_UNTOLD = Options()


class Tied(NamedTuple):
    load: Load
    notes: tuple[str, ...] = ()
    """Sentences on what was left out or assumed."""
    problems: tuple[tuple[str, str], ...] = ()
    """Only what was left out, each with the name of its file, or of their folder."""
    period: tuple[int, int] = (0, 0)
    """From the first sample to the last, with those that were left out."""


def tie(recording: Recording, host: Host, capture: Capture) -> Tied:
    """`capture` is what `host` was made from. Raises Unreadable if nothing can be tied."""
    _refuse_another_host(recording, host)
    tied = _tied([recording], host, capture)
    if not tied.load:
        why = " ".join(tied.notes).removesuffix(".")
        raise Unreadable(
            f"f{why[1:]}; use a recording and a capture from the same boot"
            if why
            else "none of its devices is a disk or an NFS mount of this host"
        )
    return tied._replace(notes=(*recording.notes, *tied.notes))


def load_in(capture: Capture, host: Host, options: Options = _UNTOLD) -> Tied:
    """Of all the capture's files of load. One that cannot be used costs only a note."""
    recordings, notes, problems = [], [], []
    for name in sorted(filter(is_load_file, capture.files)):
        try:
            recording = read_recording(capture.files[name], options.for_file(name))
            _refuse_another_host(recording, host)
        except Unreadable as error:
            notes.append(printable(f"{name} was left out: {error}."))
            problems.append((name, str(error)))
        else:
            recordings.append(recording)
            notes += [printable(f"{name}: {note}") for note in recording.notes]
    tied = _tied(recordings, host, capture)
    return tied._replace(notes=(*notes, *tied.notes), problems=(*problems, *tied.problems))


def _refuse_another_host(recording: Recording, host: Host) -> None:
    own = {name.lower().partition(".")[0] for name in (host.name, host.vm.name) if name}
    if recording.host and own and recording.host.lower().partition(".")[0] not in own:
        raise Unreadable(printable(f"it was recorded on the host {recording.host[:80]}, not on {host.name}"))


def _tied(recordings: Sequence[Recording], host: Host, capture: Capture) -> Tied:
    names, taken_at = _Names(host, capture), (capture.packed_at or host.reported_at).timestamp()
    uptime = re.match(r"\s*(\d{1,10})[.,]\d+\s", capture.files.get("uptime.txt", ""))
    booted = [taken_at - int(uptime[1])] if uptime else []
    restarts = {boot.started_at for each in recordings for boot in each.boots if boot.started_at is not None}
    since = max([*booted, *(moment for moment in restarts if moment <= taken_at)], default=-inf)
    until = min((moment for moment in restarts if moment > taken_at), default=inf)
    pieces, notes, edges = [], [], []
    for recording in recordings:
        is_same_kernel = not (recording.kernel and host.guest.kernel) or recording.kernel == host.guest.kernel
        for part in (part for boot in recording.boots for part in _cut(boot, since, until)):
            is_same_boot = is_same_kernel and since < part.end <= until
            series, why = names.tied(part, is_same_boot, is_proven=bool(booted) and part.end <= taken_at)
            pieces += [Samples(part.starts, part.lengths, series)] if series else []
            notes += [f"From {_time(part.start)} to {_time(part.end)} UTC, {why}."] if why else []
            edges += [part.start, part.end] if series or why else []
    problems = ((f"{LOAD_FOLDER}/", " ".join(notes)),) * bool(notes)
    return Tied(joined(pieces), tuple(notes), problems, (min(edges, default=0), max(edges, default=0)))


def _cut(boot: Boot, since: float, until: float) -> Iterator[Samples[Device]]:
    """iostat and sar do not always show a restart."""
    samples = boot.samples
    if samples and (since <= samples.start and samples.end <= until):
        yield samples
        return
    ends = [start + seconds for start, seconds in zip(samples.starts, samples.lengths, strict=True)]
    for earliest, latest in pairwise([-inf, since, until, inf]):
        if inside := [index for index, end in enumerate(ends) if earliest < end <= latest]:
            yield samples.between(samples.starts[inside[0]], ends[inside[-1]])


def _time(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M}"


class _Names:
    """What the host's devices were called in the boot of its capture."""

    def __init__(self, host: Host, capture: Capture) -> None:
        self._capture = capture
        self._disks = {device_name(disk.device): store_key(disk) for disk in host.disks if disk.device}
        self._volumes = [volume for volume in distinct(host.volumes) if volume.disks]
        self._by_name = {name: volume_key(each) for each in self._volumes for name in _names_of(each)}
        self._shares = {
            name: store_key(it) for each in host.volumes for it in each.shares for name in (each.key, it.export)
        }
        self._users: dict[str, list[str]] = {}
        for volume in self._volumes:
            for disk in volume.disks:
                self._users.setdefault(store_key(disk), []).append(volume_key(volume))
        self._aliases: dict[object, str] | None = None

    def tied(self, samples: Samples[Device], is_same_boot: bool, is_proven: bool) -> tuple[dict[str, Columns], str]:
        """The series by key, and why any were left out."""
        sure, by_name = dict[str, Columns](), dict[str, Columns]()
        for device, columns in _visible(_with_dm_names(samples.series)):
            if key := self._lasting_key(device):
                _add(sure, key, columns)
            elif key := self._disks.get(name := self._name_of(device)) or self._by_name.get(name):
                _add(by_name, key, columns)
        series, why = by_name | sure, ""
        if by_name and not (is_same_boot and is_proven):
            rates = {key: _mean_rate(columns, samples.lengths) for key, columns in series.items()}
            if self._contradicts(rates):
                series, why = sure, "the disks had other names than in the capture, so they were left out"
            elif not is_same_boot:
                series = {key: each for key, each in series.items() if key in sure or self._bears_out(key, rates)}
                why = (
                    "the host ran in another boot than that of the capture, and device names change with a restart, "
                    f"so {'some disks' if series else 'its disks'} were left out"
                ) * bool(by_name.keys() - series.keys())
        # A volume that has its disks to itself adds nothing to them.
        alone = (
            each for each in self._volumes if all(len(self._users[key]) == 1 and key in series for key in _keys(each))
        )
        needless = {volume_key(volume) for volume in alone}
        return {key: columns for key, columns in series.items() if key not in needless}, why

    def _lasting_key(self, device: Device) -> str | None:
        if device.export:
            return self._shares.get(device.export) or self._shares.get(device.mount or "")
        mapper = device.mapper or (device.name if re.fullmatch(r"(?!dm-\d).+-.+", device.name or "") else None)
        return device.store or self._by_name.get(mapper or "")

    def _name_of(self, device: Device) -> str:
        if device.export or device.mapper:
            return ""
        if device.name and not device.name.startswith("dm-"):
            return device_name(device.name)
        if self._aliases is None:
            rows = _block_devices(self._capture)
            self._aliases = {alias: row.name for row in rows for alias in (row.kernel_name, row.number) if alias}
        major, minor = device.number or (0, 0)
        named = self._aliases.get(device.name) or self._aliases.get(f"{major}:{minor}")
        return named or device.name or _scsi_name(major, minor)

    def _contradicts(self, rates: Mapping[str, float]) -> bool:
        return any(
            _exceeds(rates[volume_key(volume)], sum(rates[key] for key in _keys(volume)))
            for volume in self._volumes
            if rates.keys() >= {volume_key(volume), *_keys(volume)}
        )

    def _bears_out(self, key: str, rates: Mapping[str, float]) -> bool:
        volumes = [each for each in self._volumes if volume_key(each) == key or key in _keys(each)]
        disks = {disk for volume in volumes for disk in _keys(volume)}
        users = {user for disk in disks for user in self._users[disk]}
        if not (volumes and rates.keys() >= disks | users):
            return False
        return not _exceeds(sum(rates[disk] for disk in disks), sum(rates[user] for user in users))


def _keys(volume: Volume) -> list[str]:
    return [store_key(disk) for disk in volume.disks]


def _names_of(volume: Volume) -> list[str]:
    if not volume.layers:
        return []
    top = volume.layers[0]
    own = mapper_name(volume.vg, volume.lv) if top.kind == "lvm" and volume.vg and volume.lv else top.name
    return [own, device_name(volume.source)]


def _block_devices(capture: Capture) -> Sequence[BlockDevice]:
    for name in names_of("lsblk"):
        with suppress(KeyError, Unreadable):
            return parse_lsblk(normalise(capture.files[name])).records
    return ()


def _scsi_name(major: int, minor: int) -> str:
    """The kernel makes a SCSI disk's number and its letters from one index."""
    if major not in _SCSI_MAJORS or minor % 16 or minor > 255:
        return ""
    rounds, letter = divmod(16 * _SCSI_MAJORS.index(major) + minor // 16, 26)
    return f"sd{ascii_lowercase[rounds - 1] if rounds else ''}{ascii_lowercase[letter]}"


def _with_dm_names(series: Mapping[Device, Columns]) -> Mapping[Device, Columns]:
    """The device mapper gets its major number at boot, and dm-3 has the minor number 3."""
    numbers = {device: device.number for device in series if device.number and device.number[0] in _DYNAMIC_MAJORS}
    if len({major for major, _ in numbers.values()}) != 1:
        return series
    return {
        it._replace(name=f"dm-{numbers[it][1]}") if it in numbers and not it.name else it: series[it] for it in series
    }


def _visible(series: Mapping[Device, Columns]) -> Iterable[tuple[Device, Columns]]:
    """With NVMe multipath, some kernels count only on a hidden path such as nvme0c0n1."""
    by_name = {device.name: device for device in series}
    visible = dict(series)
    for device, columns in series.items():
        if hidden := _HIDDEN_PATH.fullmatch(device.name or ""):
            disk = by_name.get(name := hidden[1] + hidden[2], device._replace(name=name))
            del visible[device]
            if not any(value > 0 for values in visible.get(disk, {}).values() for value in values):
                visible[disk] = columns
    return visible.items()


def _add(series: dict[str, Columns], key: str, columns: Columns) -> None:
    """A disk that was attached again is another device for the rest of the boot."""
    own = series.setdefault(key, {})
    for name, values in columns.items():
        if name in own:
            values = array("f", either(own[name], values))
        elif name.endswith("ms") and not max(0, 0, *values):
            values = filled(len(values))  # Older kernels leave the times of an md array at 0.
        own[name] = values


def _mean_rate(columns: Columns, lengths: Sequence[int]) -> float:
    moved = (
        each for name in ("read_bytes", "write_bytes", "bytes") for each in map(mul, columns.get(name, ()), lengths)
    )
    return float(sum(each for each in moved if each == each) / sum(lengths))


def _exceeds(rate: float, other: float) -> bool:
    return rate > _TOLERANCE * other + _NOISE_BYTES_PER_S
