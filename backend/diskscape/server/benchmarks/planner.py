"""What a planned stripe set would sustain. It is a change to a host, so the rules check it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from diskscape.core.change.applying import is_resize
from diskscape.core.change.effect import Effect, effect_of
from diskscape.core.limits.disk import disk_limits, limits_of
from diskscape.core.model.azure import NEVER_CACHED, PREMIUM_V1, READ_ONLY, READ_WRITE, AzureDisk, AzureVm
from diskscape.core.model.change import Change, NewVolume
from diskscape.core.model.host import Host
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.described import size_named
from diskscape.core.performance.layout import PREMIUM_V2, ULTRA, Layout, disk_named
from diskscape.core.performance.wording import sentence
from diskscape.core.rules.support.cache_advice import UNKNOWN_ROLE, cache_advice
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.stripes import advised_stripe_kib

PROVISIONED_NAMES = {PREMIUM_V2: "PremiumV2", ULTRA: "Ultra"}
_PLANNED = "/the-new-volume"


@dataclass(frozen=True)
class Start:
    """The real volume that a plan starts from."""

    inputs: RuleInput
    volume: Volume

    @property
    def host(self) -> Host:
        return self.inputs.host

    @property
    def layout(self) -> Layout:
        return self.inputs.layout_of(self.volume)


@dataclass(frozen=True)
class Design:
    vm_size: str = "Standard_E16s_v3"
    disk: str = "P30"
    count: int = 3
    caching: str = READ_ONLY
    block_kib: int = 16
    stripe_kib: int = 128
    write_accelerator: bool = False
    size_gib: int = 1024
    """This and the next two are those of each Premium SSD v2 or Ultra disk."""
    iops: int = 3000
    mbps: int = 125


def design_like(start: Start) -> Design:
    host, volume, usual = start.host, start.volume, Design()
    layout = start.layout
    known = [disk.azure for disk in volume.disks if disk.azure]
    disk = min(known, key=lambda each: disk_limits(each).base.iops or 0, default=AzureDisk())
    advised = advised_stripe_kib(start.inputs, volume.areas[0]) if volume.areas else usual.stripe_kib
    is_provisioned = disk.storage_type in NEVER_CACHED
    return Design(
        vm_size=size_named(host.vm.size) if host.vm.size else "",
        disk=PROVISIONED_NAMES.get(disk.storage_type or "") or disk_limits(disk).tier or usual.disk,
        count=layout.width,
        caching=_advised_caching(start),
        stripe_kib=(layout.stripe_size or 0) >> 10 or int(advised),
        write_accelerator=bool(known) and all(each.write_accelerator for each in known),
        size_gib=disk.size_gib or usual.size_gib,
        iops=(is_provisioned and disk.iops) or usual.iops,
        mbps=(is_provisioned and disk.mbps) or usual.mbps,
    )


def _advised_caching(start: Start) -> str:
    """The present setting if it suits, so that a new volume does not inherit a fault."""
    advice, volume = cache_advice(start.inputs), start.volume
    if volume.data_disks:
        return advice.advised(volume.data_disks[0])
    return advice.guidance(min(volume.areas, key=lambda area: area.order, default=UNKNOWN_ROLE)).allowed[0]


def planned_layout(effect: Effect) -> Layout:
    [volume] = (each for each in effect.host.volumes if each.key == _PLANNED)
    return effect.after.inputs.layout_of(volume)


def proposal(design: Design, start: Start | None, inputs: RuleInput) -> Effect:
    """The host with one more volume, which has the roles of the one that the plan starts from."""
    disk, size = disk_named(design.disk, design.caching), size_named(design.vm_size) if design.vm_size else None
    if disk.storage_type in NEVER_CACHED:
        disk = replace(disk, size_gib=design.size_gib, iops=design.iops, mbps=design.mbps)
    accelerated = design.write_accelerator and disk.storage_type in PREMIUM_V1 and AzureVm(size=size).is_m_family
    # These only tell the disks apart. The commands choose LUNs that are known to be free.
    first = max((each.lun or 0 for each in inputs.host.disks), default=-1) + 1
    luns = tuple(range(first, first + design.count))
    areas = tuple(replace(area, folder=None) for area in start.volume.areas) if start else ()
    change = Change(
        size=size,
        added=tuple(vars(replace(disk, lun=lun, write_accelerator=accelerated)) for lun in luns),
        volumes=(NewVolume(_PLANNED, luns, design.stripe_kib << 10, areas),),
    )
    return effect_of(inputs, change)


def obstacles(design: Design, effect: Effect) -> Iterator[str]:
    """What Azure or LVM would refuse, or what would keep Linux from starting."""
    yield from effect.obstacles
    if design.stripe_kib & (design.stripe_kib - 1):
        yield "The stripe size must be a power of two."


def remarks(design: Design, effect: Effect, start: Start | None) -> Iterator[str]:
    volume = planned_layout(effect).volume
    disk = volume.disks[0]
    if disk.caching != design.caching:
        yield "These disks cannot be cached, so the plan uses the setting None."
    if design.write_accelerator and not disk.accelerated:
        yield "Write Accelerator needs Premium SSD on an M-family VM, so the plan does not use it."
    for _, outcome, fault, was in (each for each in effect.opens if each.fault.severity != "info"):
        place = {_PLANNED: "the new volume", None: "the host"}.get(outcome.subject.volume, outcome.subject.volume)
        what = f"make a finding on {place} worse" if was else f"open a {fault.severity} finding on {place}"
        yield f"This would {what}: {fault.summary}. Expected: {fault.expected}."
    for gap in effect.unknown_of_controller:
        yield f"{sentence(gap.reason)} {gap.next_step}"
    if not volume.areas:
        # With no role, no rule can say these.
        if disk.storage_type not in (*PREMIUM_V1, *NEVER_CACHED):
            yield "Microsoft supports no database's data or log on Standard disks in production."
        if disk.caching == READ_WRITE:
            yield "ReadWrite can lose writes in a crash, and is unsafe for a database's data or log."
    if start and any(
        each.storage_type in NEVER_CACHED and not limits_of(each).base.iops for each in start.volume.disks
    ):
        yield (
            "The IOPS and MB/s of the present disks are not known, so the plan does not start from them. "
            "Let Diskscape read Azure to compare the two."
        )
    if start and is_resize(start.host, effect.change):
        yield "The commands do not resize the VM. Do that first, in a downtime."
