"""What a capture holds, and which command to run for what it lacks."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from diskscape.core.assemble.build import assemble
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.paths import mapper_name
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.outputs import names_of
from diskscape.core.sources.capture.text import normalise, printable
from diskscape.core.sources.commands import SOURCES, Source
from diskscape.core.sources.evidence import read_evidence, read_identity
from diskscape.core.sources.linux.lsscsi import ScsiDevice
from diskscape.core.sources.parsers import PARSERS
from diskscape.core.sources.parsing import Parsed, Unreadable

State = Literal["recognised", "partial", "unreadable", "missing"]
_MOST_REMARKS = 5


@dataclass(frozen=True)
class FileState:
    name: str
    state: State
    needed: bool
    """Whether this host's verdict depends on it, given the other files."""
    adds: str
    command: str
    remarks: tuple[str, ...] = ()


def inventory(capture: Capture) -> list[FileState]:
    """One entry for each output that a person can capture, the needed ones first."""
    states = {source.kind: _state(source, capture) for source in SOURCES}
    evidence = read_evidence(capture)
    if states["azure-vm"].state == "recognised" and evidence.arm is None:
        remark = f"it {evidence.problems.get('azure-vm.json', 'was ignored')}"
        states["azure-vm"] = replace(states["azure-vm"], state="unreadable", remarks=(remark,))
    rows = evidence.lv_rows.rows
    if rows and not (any(row.devices for row in rows) and any(row.stripe_size is not None for row in rows)):
        remark = "it does not show both the devices and the stripe size of each segment"
        states["lvs"] = replace(states["lvs"], state="partial", remarks=(*states["lvs"].remarks, remark))
    volumes_of_sap = [each for each in assemble(evidence, datetime.fromtimestamp(0, UTC)).volumes if each.areas]
    # Without Azure's list of LUNs, no output of the host is to blame for an unmapped disk.
    disks = (disk for volume in volumes_of_sap for disk in volume.disks if evidence.arm or evidence.imds)
    unmapped = {disk.device for disk in disks if disk.device and disk.kind == "unmapped"}
    lacks_namespaces = any(row.node in unmapped and _lacks_namespace(row) for row in evidence.scsi_devices.rows)
    if lacks_namespaces:
        remark = "without -lll it does not show the namespace of an NVMe disk"
        states["lsscsi"] = replace(states["lsscsi"], state="partial", remarks=(*states["lsscsi"].remarks, remark))
    paths = [*(each.source for each in evidence.mounts.rows), *(name for row in rows for name in row.devices)]
    mapped = {path for path in paths if path.startswith("/dev/mapper/")}
    volumes = {f"/dev/mapper/{mapper_name(row.vg, row.lv)}" for row in rows}
    linked = {f"/dev/{link.name}" for link in evidence.links.rows}
    unresolved = {path for path in paths if path.startswith("/dev/disk/by-")} - linked
    needed = {
        "imds": evidence.arm is None,
        "azure-vm": evidence.arm is not None and evidence.imds is None,
        "lvs": bool(mapped) or not evidence.mounts.complete,
        "lsblk": evidence.lv_rows.complete and bool(mapped - volumes or unresolved),
        "azure-netapp": any(each.is_networked and each.areas_with(*DATA_AND_LOG) for each in volumes_of_sap),
        "mdstat": any(path.startswith("/dev/md") for path in paths),
        "azure-links": not lacks_namespaces
        and evidence.mounts.complete
        and evidence.scsi_devices.complete
        and any(row.node in unmapped for row in evidence.scsi_devices.rows),
    }
    entries = [replace(state, needed=needed.get(kind, state.needed)) for kind, state in states.items()]
    return sorted(entries, key=lambda entry: not entry.needed)


def doubt_about_vm(capture: Capture) -> str | None:
    """`az vm show` describes whichever VM it is asked for, and the nodes of one system have the same LUNs."""
    evidence = read_evidence(capture)
    if evidence.imds or not (evidence.arm and evidence.arm.name and evidence.hostname):
        return None
    vm, host = evidence.arm.name, evidence.hostname.partition(".")[0]
    is_proven = evidence.arm.vm_id and read_identity(capture).dmi_uuid
    if is_proven or re.search(rf"(?i)(?<![a-z0-9]){re.escape(host)}(?![a-z0-9])", vm):
        return None
    return f"az vm show describes the VM {vm}, and the host is {host}. The result is valid only if they are the same."


def _lacks_namespace(row: ScsiDevice) -> bool:
    return row.address.startswith("N:") and "nsid" not in row.attributes


def _state(source: Source, capture: Capture) -> FileState:
    names = names_of(source.kind)
    found = [each for name in names if (each := _read(source, capture, name))]
    name, state, remarks = min(found, key=lambda each: each[1] == "unreadable", default=(names[-1], "missing", ()))
    shown = tuple(printable(remark) for remark in remarks[:_MOST_REMARKS])
    return FileState(name, state, source.needed, source.adds, source.typed, shown)


def _read(source: Source, capture: Capture, name: str) -> tuple[str, State, tuple[str, ...]] | None:
    doubts = (capture.errors[name],) if name in capture.errors else ()
    if name not in capture.files:
        return (name, "unreadable", doubts) if doubts else None
    try:
        read = PARSERS[source.kind](normalise(capture.files[name]))
    except Unreadable as error:
        return name, "unreadable", (*doubts, str(error))
    problems, notes = (read.problems, read.notes) if isinstance(read, Parsed) else ((), ())
    return name, "partial" if doubts or problems else "recognised", (*doubts, *problems, *notes)
