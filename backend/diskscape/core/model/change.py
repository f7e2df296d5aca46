"""A change to a host that has not been made yet, in the terms of the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, NamedTuple

from diskscape.core.model.areas import Area


class Unknown(Enum):
    UNKNOWN = "known only after apply"


UNKNOWN = Unknown.UNKNOWN
Settings = Mapping[str, Any]
"""New values by the name of their field. Any of them may be UNKNOWN."""
Removal = Literal["detached", "destroyed"]


class NewVolume(NamedTuple):
    """A striped logical volume with XFS and a line in fstab."""

    mount: str
    luns: tuple[int, ...]
    """Of disks that the same change adds."""
    stripe_size: int
    areas: tuple[Area, ...] = ()


@dataclass(frozen=True)
class Change:
    """Disks go by their present LUN, which is None for the OS disk. Shares go by their export."""

    size: str | Unknown | None = None
    nvme: bool | Unknown | None = None
    """The disk controller. None leaves it as it is, unless the new size takes only NVMe."""
    disks: Mapping[int | None, Settings] = field(default_factory=dict)
    """Fields of AzureDisk. A new `lun` moves the disk with its data."""
    removed: Mapping[int | None, Removal] = field(default_factory=dict)
    added: tuple[Settings, ...] = ()
    """Each with its `lun`. At the LUN of a removed disk it is a replacement, without that disk's data."""
    volumes: tuple[NewVolume, ...] = ()
    shares: Mapping[str, Settings] = field(default_factory=dict)
    """Fields of AzureShare, for NetApp volumes."""
    destroyed_shares: frozenset[str] = frozenset()

    def lun_after(self, lun: int | None) -> int | None:
        moved = self.disks.get(lun, {}).get("lun")
        return moved if isinstance(moved, int) else lun
