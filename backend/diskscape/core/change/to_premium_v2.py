"""What keeps a disk from being converted to Premium SSD v2. Its cache and Write Accelerator are in `obstacles`."""

import re
from collections.abc import Iterator, Sequence

from diskscape.core.change.conditions import Obstacle, Unmet
from diskscape.core.model.azure import AzureDisk
from diskscape.core.model.gaps import GapKind
from diskscape.core.model.host import Host
from diskscape.core.model.stores import Disk
from diskscape.core.model.wording import name_disks
from diskscape.core.performance.layout import PREMIUM_V2, ULTRA

_UNREAD = GapKind("v2-disk-unread", "Connect its subscription under Settings, and make sure that its sweeps succeed.")
_NO_ZONE = GapKind(
    "v2-no-zone",
    "Look up in Microsoft's list whether the region offers Premium SSD v2 to VMs without a zone, and in an "
    "availability set if the VM is in one. If not, move the VM into a zone first.",
)
_ENCRYPTED = GapKind(
    "v2-encryption", "Look up in Microsoft's documentation whether it does. If not, move to encryption at host first."
)
ONLY_ADVICE = "oracle-sectors"
"""Azure converts such a disk all the same."""
_COPY = "Create a new Premium SSD v2 disk, and copy the data to it."
_OBSTACLES = {
    "os-disk": ("Only data disks can be Premium SSD v2", "Move the database's files to a data disk."),
    "ultra": ("An Ultra disk cannot be converted", "Create the new disk from a snapshot of it."),
    "gallery": ("A disk that was made from a Compute Gallery image cannot be converted", _COPY),
    "double-encryption": ("A disk with double encryption cannot be converted", "Change it to one layer of encryption."),
    "bursting": (
        "A disk with on-demand bursting cannot be converted",
        "Turn bursting off. Azure allows that 12 hours after it was turned on.",
    ),
    "shared": (
        "A shared disk cannot be converted while it is attached",
        "Detach it from all VMs, and convert it then.",
    ),
    "zone-redundant": (
        "Premium SSD v2 is not zone-redundant, and this disk is",
        "Keep the disk, or protect its data in another way first.",
    ),
    ONLY_ADVICE: (
        "A converted disk has sectors of 512 bytes, which Microsoft advises against for Oracle on Premium SSD v2",
        "Create new disks with 4 KiB sectors, and move the database to them.",
    ),
}


def unmet_for_premium_v2(host: Host, disks: Sequence[Disk]) -> Iterator[Unmet]:
    disks = [disk for disk in disks if disk.storage_type != PREMIUM_V2]
    codes = {disk: set(_codes(host, disk)) for disk in disks}
    for code, (cause, step) in _OBSTACLES.items():
        if hit := [disk for disk in disks if code in codes[disk]]:
            where = ", and not the OS disk" if code == "os-disk" else f" ({name_disks(hit)})"
            yield Obstacle(code, f"{cause}{where}.", step)
    if not (data := [disk for disk in disks if disk.kind != "os"]):
        return
    size = host.vm.size
    if size and re.fullmatch(r"(?i)standard_[a-rt-z]+\d+(?:-\d+)?[a-rt-z]*(?:_v\d)?", size):
        yield Obstacle("vm-size", f"{size} takes no premium disks.", "Resize the VM to a size with an s in its name.")
    if host.vm.has_ephemeral_os_disk:
        text = "The OS disk is ephemeral, so the VM cannot be deallocated for the conversion."
        yield Obstacle("ephemeral-os-disk", text, "Stop SAP, detach the disks, convert them, and attach them again.")
    gaps = dict.fromkeys(filter(None, map(host.type_gap_of, data)))
    yield from gaps
    if not gaps and (unread := [disk for disk in data if not (host.has("arm") and _is_read(disk.azure))]):
        yield _UNREAD(f"the bursting, encryption and origin of {name_disks(unread)} are not known")
    if encrypted := [disk for disk in data if disk.azure and disk.azure.has_disk_encryption]:
        yield _ENCRYPTED(f"Premium SSD v2 may not support the Azure Disk Encryption of {name_disks(encrypted)}")
    # A VM that has such a disk shows that its region allows one.
    if host.azure and not (host.vm.zone or any(disk.storage_type == PREMIUM_V2 for disk in host.disks)):
        yield _NO_ZONE("the VM is in no availability zone, and most regions offer Premium SSD v2 only in a zone")


def _is_read(disk: AzureDisk | None) -> bool:
    return disk is not None and None not in (disk.size_gib, disk.bursting, disk.has_double_encryption)


def _codes(host: Host, disk: Disk) -> Iterator[str]:
    if disk.kind == "os":
        yield "os-disk"
        return
    facts = disk.azure or AzureDisk()
    applying = {
        "ultra": facts.storage_type == ULTRA,
        "gallery": facts.is_from_gallery,
        "double-encryption": facts.has_double_encryption,
        "bursting": facts.bursting,
        "shared": facts.shared,
        "zone-redundant": (facts.storage_type or "").endswith("_ZRS"),
        ONLY_ADVICE: facts.storage_type not in (None, ULTRA)
        and any(
            area.database == "oracle" and area.role in ("data", "log") and not area.suspected
            for area in host.areas_on([disk])
        ),
    }
    yield from (code for code, applies in applying.items() if applies)
