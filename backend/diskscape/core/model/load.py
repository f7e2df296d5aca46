"""Load: as a source recorded it by device, as it is kept by store, and the stretches of it at a limit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from diskscape.core.model.grouping import grouped
from diskscape.core.model.samples import Samples
from diskscape.core.model.stores import NfsShare, Store
from diskscape.core.model.volumes import Volume


class Device(NamedTuple):
    """All that a source knows of what it counted. Names and numbers hold for one boot only."""

    name: str | None = None
    """Such as sdc, nvme0n2, dm-3 or md0; from sysstat also a mapper name."""
    number: tuple[int, int] | None = None
    """Major and minor."""
    store: str | None = None
    """Its key in a `Load`, where the source knows that itself: lun-3, os or resource."""
    mapper: str | None = None
    """A dm device's name in /dev/mapper, which survives a reboot."""
    export: str | None = None
    """Of an NFS mount, as server:/path."""
    mount: str | None = None


class Boot(NamedTuple):
    """Samples with no restart between them."""

    samples: Samples[Device]
    id: str | None = None
    """The kernel's boot id."""
    started_at: int | None = None
    """When Linux started, in seconds since 1970."""


@dataclass(frozen=True)
class Recording:
    boots: tuple[Boot, ...]
    """Oldest first."""
    host: str | None = None
    kernel: str | None = None
    notes: tuple[str, ...] = ()
    """Sentences on what was left out or assumed."""


Load = Samples[str]
"""By `store_key`; by `volume_key` where a volume's own device was recorded; and by the two keys below."""
VM_UNCACHED, VM_CACHED = "vm-uncached", "vm-cached"
"""These hold only what Azure Monitor measures of the VM's limits."""


def store_key(store: Store) -> str:
    if isinstance(store, NfsShare):
        return f"share:{store.export}"
    return "resource" if store.kind == "resource" and not store.guest.nvme else store.key


def volume_key(volume: Volume) -> str:
    return f"volume:{volume.key}"


def distinct(volumes: Sequence[Volume]) -> list[Volume]:
    """Of several mounts of one device or export, that with the strictest role stands for all."""
    mounts = grouped(volumes, lambda volume: volume.source or volume.key).values()
    return [
        min(alike, key=lambda it: (not it.areas, [area.order for area in it.areas[:1]], it.key)) for alike in mounts
    ]


# The server stores the records below as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class Latency:
    """What an episode did to one volume that it held."""

    volume: str
    of: str
    """One of reads, writes and requests."""
    ms: float
    usual_ms: float | None
    """Just before the episode. None if the volume was idle then, or not sampled."""
    suffered: bool


@dataclass(frozen=True)
class Episode:
    start: datetime
    end: datetime
    limits: list[str]
    """Such as disk-iops or vm-uncached-throughput-burst."""
    luns: list[int]
    mounts: list[str]
    """The keys of the volumes that it held, the largest share first."""
    shares: dict[str, float]
    explanation: str
    """The headline and the advice in one text."""
    headline: str = ""
    """What happened, without the time, so that a page can give that in the reader's zone."""
    advice: list[str] = field(default_factory=list)
    """What would have helped."""
    latencies: list[Latency] = field(default_factory=list)
    hot_lun: int | None = None
    """The one busy disk of a volume that is not striped."""
    stores: list[str] = field(default_factory=list)
    """The keys of those that it held."""
    levels: dict[str, float] = field(default_factory=dict)
    """What each of `limits` allowed, in IOPS or bytes per second: to one disk, one share or the VM."""
    stripes: dict[str, int] = field(default_factory=dict)
    """Over how many disks each of `mounts` was striped, without those that only the VM's limit held."""

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


class Use(NamedTuple):
    """What the rules need to know of one volume in one hour or one day. Peaks are in IOPS and bytes per second."""

    start: int
    sampled: int = 0
    """Seconds in which all its stores were sampled."""
    checked: int = 0
    """Those of them in which an episode would have been seen: the samples fine enough, and its limits known."""
    held: int = 0
    """Seconds in episodes."""
    on_credits: int = 0
    """Seconds above a base limit that has a burst limit."""
    peak_iops: float = 0
    peak_throughput: float = 0
    timed: int = 0
    """Seconds with real load, at no limit, in which the time of its writes is known."""
    write_ms: float = 0
    """Their mean in those seconds."""
    slowest_ms: float = 0
    """The longest time that writes kept taking for 15 minutes of such seconds."""
    slowest_at: int = 0
    """When those minutes ended."""
    cache_unchecked: int = 0
    """Those of `checked` in which it may have been at a cached limit of the VM that is not known."""


@dataclass(frozen=True)
class LoadHistory:
    """What the rules see of a host's load."""

    episodes: Sequence[Episode] = ()
    """Those that ended in the last 24 hours."""
    days: Mapping[str, Sequence[Use]] = field(default_factory=dict)
    """By the volume's key: each UTC day with samples among today and the 31 days before it, oldest first."""
