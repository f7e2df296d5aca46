"""All that load is held against: a host's volumes and stores, and a meter for each of their limits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from diskscape.core.limits.ceiling import METRICS, Metric, Scope, figure
from diskscape.core.limits.disk import limits_of
from diskscape.core.limits.tables import MB, Rate
from diskscape.core.limits.vm import Allowance, VmLimits
from diskscape.core.model.azure import NEVER_CACHED, NONE
from diskscape.core.model.grouping import grouped
from diskscape.core.model.host import Host
from diskscape.core.model.load import VM_CACHED, VM_UNCACHED, distinct, store_key
from diskscape.core.model.stores import AnyDisk, GuestSettings, ManagedDisk, Store
from diskscape.core.model.volumes import Volume

# No store and no VM size that runs SAP has lower limits, so less load than this is at no limit, known or not.
_LEAST_OF_A_STORE, _LEAST_OF_A_VM = Rate(100, MB), Rate(1000, 10 * MB)


class Meter(NamedTuple):
    """One limit, in IOPS or bytes per second."""

    scope: Scope
    metric: Metric
    stores: tuple[str, ...]
    """The keys of those whose load counts against it."""
    base: int | None
    burst: int | None
    least: int
    """What it allows for certain."""
    measured_as: str | None
    """The key of the series in which Azure Monitor says how much of it was used."""

    @property
    def is_of_vm(self) -> bool:
        return self.scope in ("vm-uncached", "vm-cached", "write-accelerator")

    def name(self, burst: bool) -> str:
        return f"{self.scope}-{self.metric}" + "-burst" * burst


# The server stores this record as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class LoadLayout:
    volumes: tuple[Volume, ...] = ()
    disks: tuple[AnyDisk, ...] = ()
    vm: VmLimits = field(default_factory=VmLimits)
    nvme: bool = False

    @cached_property
    def stores(self) -> Mapping[str, Store]:
        stores = (*self.disks, *(store for volume in self.volumes for store in volume.stores))
        return {store_key(store): store for store in stores}

    @cached_property
    def keys(self) -> Mapping[str, tuple[str, ...]]:
        """Of each volume's stores, by the volume's key."""
        return {volume.key: tuple(map(store_key, volume.stores)) for volume in self.volumes}

    @cached_property
    def volumes_on(self) -> Mapping[str, Sequence[Volume]]:
        """By the store's key."""
        return {key: [each for each in self.volumes if key in self.keys[each.key]] for key in self.stores}

    @cached_property
    def cached(self) -> frozenset[str]:
        """The disks whose reads the host cache may answer."""
        return frozenset(
            store_key(each) for each in self.disks if isinstance(each, ManagedDisk) and each.caching != NONE
        )

    @cached_property
    def counted_by_size(self) -> frozenset[str]:
        """The disks on which a large request counts as several."""
        disks = (each for each in self.disks if isinstance(each, ManagedDisk))
        return frozenset(store_key(each) for each in disks if each.storage_type not in NEVER_CACHED)

    @cached_property
    def meters(self) -> tuple[Meter, ...]:
        """That of the VM's cached limit first, since it can explain why reads were slow."""
        return (*self._of_vm(), *self._of_stores())

    def _of_stores(self) -> Iterator[Meter]:
        declared = set[str]()
        for volume in self.volumes:
            if volume.declared:
                rate = Rate(volume.declared.iops, volume.declared.mbps and volume.declared.mbps * MB)
                declared.update(self.keys[volume.key])
                yield from _meters("declared", self.keys[volume.key], Allowance(rate), flat=True)
        shares = (share for each in self.volumes for share in each.shares if store_key(share) not in declared)
        for alike in grouped(shares, lambda share: share.azure or share.export).values():
            keys = tuple(map(store_key, alike))
            is_flat = alike[0].service != "azure-files"
            yield from _meters("share", keys, Allowance(limits_of(alike[0]).base), keys[0], flat=is_flat)
        for key, store in self.stores.items():
            if store.kind != "nfs" and key not in declared:
                limits = limits_of(store)
                least = limits.least.otherwise(_LEAST_OF_A_STORE)
                yield from _meters("disk", (key,), Allowance(limits.base, limits.burst), key, least)

    def _of_vm(self) -> Iterator[Meter]:
        vm, managed = self.vm, [each for each in self.disks if isinstance(each, ManagedDisk)]
        cached = [each for each in managed if each.caching not in (NONE, None)]
        # Wherever a cached limit is published, the temporary disk shares it.
        local = [each for each in self.disks if each.kind == "resource" and not each.guest.nvme and cached]
        remote = [each for each in managed if not (each.azure and each.azure.ephemeral)]
        v2 = [each for each in remote if each.storage_type in NEVER_CACHED and vm.premium_v2.base != vm.uncached.base]
        groups: list[tuple[Scope, Sequence[AnyDisk], Allowance, str | None]] = [
            ("vm-cached", [*cached, *local], vm.cached, VM_CACHED),
            ("vm-uncached", [each for each in remote if each not in v2], vm.uncached, None if v2 else VM_UNCACHED),
            ("vm-uncached", v2, vm.premium_v2, VM_UNCACHED),
        ]
        for scope, disks, allowance, measured_as in groups:
            if disks:
                yield from _meters(scope, tuple(map(store_key, disks)), allowance, measured_as, _LEAST_OF_A_VM)
        if (iops := vm.write_accelerator_iops) and (keys := tuple(store_key(it) for it in managed if it.accelerated)):
            yield Meter("write-accelerator", "iops", keys, iops, None, iops, None)


def _meters(
    scope: Scope,
    stores: tuple[str, ...],
    allowance: Allowance,
    measured_as: str | None = None,
    least: Rate = _LEAST_OF_A_STORE,
    flat: bool = False,
) -> Iterator[Meter]:
    """`flat` storage has no limit on IOPS unless one is stated."""
    for metric in METRICS:
        base, burst = figure(allowance.base, metric), figure(allowance.burst, metric)
        if base or metric == "throughput" or not flat:
            burst = burst if base and burst and burst > base else None
            yield Meter(scope, metric, stores, base, burst, base or figure(least, metric) or 0, measured_as)


def load_layout(host: Host, vm: VmLimits) -> LoadLayout:
    """It is the same after a reboot."""

    def lasting(disk: AnyDisk) -> AnyDisk:
        device = None if isinstance(disk, ManagedDisk) or store_key(disk) == "resource" else disk.device
        return replace(disk, device=device, note="", content=None, guest=GuestSettings(nvme=disk.guest.nvme))

    disks = {disk: lasting(disk) for disk in (*host.disks, *(disk for each in host.volumes for disk in each.disks))}
    volumes = (
        Volume(
            volume.key,
            (*(disks[disk] for disk in volume.disks), *volume.shares),
            volume.areas,
            layers=tuple(replace(layer, name="") for layer in volume.layers if layer.level),
            segments=tuple(
                replace(each, disks=tuple(disks.get(disk) or lasting(disk) for disk in each.disks))
                for each in volume.segments
            ),
            chain_gap=volume.chain_gap,
            declared=volume.declared,
        )
        for volume in distinct(host.volumes)
    )
    return LoadLayout(tuple(volumes), tuple(disks[disk] for disk in host.disks), vm, host.nvme)
