"""What is known of the Linux on a host, apart from its volumes and disks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from diskscape.core.model.gaps import Gap, Records

_VIRTUAL_FUNCTION_DRIVERS = ("mlx4_core", "mlx4_en", "mlx5_core", "mana")


class Mount(NamedTuple):
    source: str
    mount: str
    fs_type: str | None
    options: tuple[str, ...] = ()

    @property
    def asks_for_read_only(self) -> bool:
        """Of ro and rw, the last counts."""
        return [each for each in self.options if each in ("ro", "rw")][-1:] == ["ro"]


class Interface(NamedTuple):
    mac: str | None
    driver: str | None

    @property
    def is_accelerated(self) -> bool:
        return self.driver in _VIRTUAL_FUNCTION_DRIVERS


class Release(NamedTuple):
    name: str
    id: str
    version: tuple[int, ...]

    @property
    def is_sles(self) -> bool:
        return self.id.startswith("sles") or self.name.startswith(("SLES", "SUSE Linux Enterprise"))


class BootFact(NamedTuple):
    """Such as a driver list of a kernel, a time-out in a file, or a device that a file names."""

    kind: str
    where: str
    value: str


@dataclass(frozen=True)
class Guest:
    kernel: str | None
    kernel_gap: Gap
    """Why, if it is not known."""
    release: Release | None
    release_gap: Gap
    fstab: Records[Mount]
    boot_mounts: Mapping[str, Mount]
    """The lines of fstab by the mount point as the kernel shows it, with links resolved."""
    cluster_mounts: Records[str]
    """The mount points that a cluster manages. Only a reading that failed is a gap, here and for units and autofs."""
    cluster_options: Mapping[str, tuple[str, ...]]
    """With which the cluster will mount each."""
    cluster_devices: Mapping[str, str]
    """The device that the cluster names for each."""
    shows_cluster: bool
    """Whether a cluster would have been seen. A capture made by hand may lack its resources."""
    unit_mounts: Records[str]
    """Those of systemd's units."""
    autofs_folders: Records[str]
    on_demand: frozenset[str]
    """The mount points that are mounted when they are used."""
    interfaces: Records[Interface]
    fstrim_jobs: Records[str]
    boot: Records[BootFact]
    sysctl: Records[tuple[str, str]]
    logical_volumes: frozenset[tuple[str, str]]
    """The group and the name of each, mounted or not."""
    has_links_by_lun: bool
    """Whether udev names data disks as azure-vm-utils does."""
