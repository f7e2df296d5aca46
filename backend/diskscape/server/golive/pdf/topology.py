"""Each host's facts, and what its drawing says of its volumes and disks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportlab.lib.colors import Color
from reportlab.platypus import CondPageBreak, Flowable, Table

from diskscape.core.model import phrases
from diskscape.core.model.areas import DATABASE_NAMES, ROLE_NAMES
from diskscape.core.model.volumes import Layer
from diskscape.core.views import DiskView, TopologyView
from diskscape.core.views.layout import DiskGroupView, FileSystemView, ShareView, VolumeView
from diskscape.core.views.wording import declaration, share_facts, share_service
from diskscape.server.golive.pdf.drawing import DISKS_PER_ROW, Box, Strip
from diskscape.server.golive.pdf.wording import date_and_time
from diskscape.server.golive.schemas import Checklist, HostFacts, ItemFinding
from diskscape.server.pdf.blocks import BARE, chapter, section
from diskscape.server.pdf.pages import WIDTH
from diskscape.server.pdf.text import AMBER, GREY, RED, SMALL, SMALL_STRONG, STRONG, Style, Text, fact

_DISKS_PER_STRIP = 4 * DISKS_PER_ROW
_MOST_MARKS = 12
_DISK_KINDS = {"os": "OS disk", "resource": "Temporary disk", "other": "Not from Azure", "unmapped": "Unknown LUN"}
_LAYERS = {"lvm": "LVM", "md": "md", "luks": "LUKS", "multipath": "multipath", "mapper": "device mapper"}
_ROLE_ORDER = ["data", *ROLE_NAMES, None]
_FAINT = SMALL.coloured(GREY)

_Branch = tuple[str, Box, list[Box]]
"""A SID, a volume and its disks."""


def topologies(checklist: Checklist) -> Iterator[Flowable]:
    yield from chapter(
        "Topology",
        "From left to right: SID, volume, disks or share. A heavy frame marks a warning or critical finding, and is "
        "dashed if that is waived. A disk that carries several volumes is drawn with each.",
        room=300,
    )
    if not checklist.hosts:
        yield Text("No host of this system has reported.", STRONG, before=4)
    alarms = [finding for item in checklist.items for finding in item.findings if finding.severity != "info"]
    own = {checklist.system.sid, checklist.system.database_sid}
    for host in checklist.hosts:
        yield from section(host.name, room=220 if host.topology else 110)
        yield from _facts(host)
        findings = [finding for finding in alarms if finding.host_id == host.id]
        keys = {volume.key for volume in host.topology.all_volumes} if host.topology else set()
        for finding in findings:
            if finding.mount not in keys:
                label_style = SMALL_STRONG.coloured(_colour([finding]) or RED)
                yield fact(_severity(finding), finding.summary, STRONG, label_style)
        if host.topology and (branches := list(_branches(host.topology, findings, own))):
            yield CondPageBreak(90)
            yield _drawing(host.name, branches)
        else:
            yield fact("Topology", "None is known, so the volumes and disks of this host cannot be shown.", STRONG)


def _facts(host: HostFacts) -> Iterator[Flowable]:
    topology = host.topology
    vm = topology.vm if topology else None
    if vm:
        yield fact("VM", ", ".join(filter(None, [vm.size and phrases.vm_size(vm.size), vm.location])) or "Unknown")
    if host.resource_id:
        yield fact("Resource", host.resource_id, SMALL)
    if topology and (system := ", ".join(filter(None, [topology.os_release, topology.kernel]))):
        yield fact("Linux", system)
    if not vm:
        source = "Unknown: neither Azure nor the VM's metadata was read"
    elif vm.source == "arm" and host.arm_observed_at:
        source = f"Azure Resource Manager, {date_and_time(host.arm_observed_at)}"
    else:
        source = "The VM's own metadata" if vm.source == "imds" else "Output of az vm show in the host's capture"
    yield fact("Settings from", source + " (out of date)" * bool(vm and vm.stale))
    report = f"{date_and_time(host.reported_at)}, {host.report_id}"
    yield fact("Report", "None: the VM is known from Azure alone" if topology and not topology.has_guest else report)


def _drawing(name: str, branches: Sequence[_Branch]) -> Table:
    """A table, so that the host's name is repeated on each page."""
    rows: list[list[Flowable]] = [[Text(f"Volumes and disks of {name}", SMALL_STRONG.coloured(GREY), most_lines=1)]]
    for sid, of_sid in groupby(branches, key=lambda branch: branch[0]):
        parts = [
            (volume, disks[start : start + _DISKS_PER_STRIP], start)
            for _, volume, disks in of_sid
            for start in range(0, len(disks) or 1, _DISKS_PER_STRIP)
        ]
        for number, (volume, disks, start) in enumerate(parts):
            box = Box([volume.lines[0], _line("continued", _FAINT)], volume.alarm, volume.dashed) if start else volume
            rows.append(
                [Strip(None if number else Box([_line(sid, SMALL_STRONG)]), box, disks, number + 1 < len(parts))]
            )
    return Table(rows, [WIDTH], style=BARE, repeatRows=1, spaceBefore=6)


def _is_on(finding: ItemFinding, volume: VolumeView) -> bool:
    if finding.mount or isinstance(volume, FileSystemView):
        return finding.mount == volume.key
    return any(disk.lun in finding.luns for disk in volume.disks)


def _branches(topology: TopologyView, findings: Sequence[ItemFinding], own: set[str | None]) -> Iterator[_Branch]:
    def is_foreign(volume: VolumeView) -> bool:
        return bool(volume.sids) and own.isdisjoint(volume.sids)

    def order(volume: VolumeView) -> tuple[bool, bool, list[str], int]:
        return is_foreign(volume), not volume.sids, volume.sids, _ROLE_ORDER.index(volume.role)

    volumes = sorted(topology.all_volumes, key=order)
    for volume in volumes:
        on_it = [finding for finding in findings if _is_on(finding, volume)]
        box = _volume(volume, on_it, is_foreign(volume))
        stores = [
            *(_disk(disk, findings) for disk in _by_lun(volume.disks)),
            *(_share(it, on_it) for it in volume.shares),
        ]
        yield " ".join(volume.sids) or "Host", box, stores or [Box([_line("No disk was traced", _FAINT)])]
    used = {disk.key for volume in volumes for disk in volume.disks}
    if rest := [_disk(disk, findings) for disk in _by_lun(topology.disks) if disk.key not in used]:
        yield "Host", Box([_line("Disks with no mounted volume", SMALL_STRONG)]), rest


def _by_lun(disks: Sequence[DiskView]) -> list[DiskView]:
    return sorted(disks, key=lambda disk: -1 if disk.lun is None else disk.lun)


def _volume(volume: VolumeView, findings: Sequence[ItemFinding], is_foreign: bool) -> Box:
    role = " and ".join(ROLE_NAMES[each] for each in volume.roles)
    use = " ".join(filter(None, [DATABASE_NAMES[volume.database] if volume.database and role else "", role]))
    use += f" of {', '.join(volume.sids)}" * bool(use and volume.sids)
    use += " (suspected)" * volume.suspected
    size = _size(volume.size_bytes)
    lines = [_line(volume.key, SMALL_STRONG, 10), _line(" · ".join(filter(None, [use, volume.kind, size])))]
    if stack := _stack(volume):
        lines.append(_line(stack))
    if volume.vg:
        lines.append(_line(f"{volume.vg}/{volume.lv}", _FAINT))
    if volume.declared:
        lines.append(_line(f"Declared by an operator, not checked: {declaration(volume.declared)}", SMALL_STRONG))
    if is_foreign:
        lines.append(_line("Belongs to another system: not checked here", SMALL_STRONG))
    return _marked(lines, findings, [f"{_severity(finding)}: {finding.rule}" for finding in findings])


def _stack(volume: VolumeView) -> str:
    segments = [phrases.striping(each.type, each.stripes, each.stripe_size) for each in volume.segments]
    striping = ", then ".join(each for each, _ in groupby(segments))
    if isinstance(volume, DiskGroupView):
        return striping
    kinds: dict[str, Layer] = {layer.kind: layer for layer in volume.layers}
    names = [f"{name} {kinds[kind].level or ''}".strip() for kind, name in _LAYERS.items() if kind in kinds]
    return ": ".join(filter(None, [", ".join(names), striping if names else ""]))


def _share(share: ShareView, findings: Sequence[ItemFinding]) -> Box:
    lines = [_line(share_service(share), SMALL_STRONG), _line(share.export, most_lines=12)]
    lines += map(_line, share_facts(share) or ["Not tied to Azure"] * bool(share.unknown))
    return _marked(lines, findings, [_severity(finding) for finding in findings])


def _disk(disk: DiskView, findings: Sequence[ItemFinding]) -> Box:
    name = f"LUN {disk.lun}" if disk.kind == "data" else _DISK_KINDS[disk.kind]
    title, in_azure = list(filter(None, [name, _size(disk.size_bytes)])), disk.kind in ("data", "os")
    lines = [_line((" · " if in_azure else "\n").join(title), SMALL_STRONG)]
    if in_azure:
        kind = phrases.storage_type(disk.storage_type) if disk.storage_type else "Type unknown"
        lines += [_line(" ".join(filter(None, [kind, disk.tier]))), _line(f"Cache: {disk.caching or 'unknown'}")]
    if disk.write_accelerator:
        lines.append(_line("Write Accelerator"))
    on_it = [finding for finding in findings if disk.lun in finding.luns]
    return _marked(lines, on_it, [_severity(finding) for finding in on_it])


def _marked(lines: list[Text], findings: Sequence[ItemFinding], marks: Sequence[str]) -> Box:
    if not (colour := _colour(findings)):
        return Box(lines)
    text = "\n".join(f"▲ {mark}" for mark in dict.fromkeys(marks))
    return Box([*lines, _line(text, SMALL_STRONG.coloured(colour), _MOST_MARKS)], colour, dashed=colour is AMBER)


def _colour(findings: Sequence[ItemFinding]) -> Color | None:
    return None if not findings else AMBER if all(finding.waiver_id for finding in findings) else RED


def _severity(finding: ItemFinding) -> str:
    return finding.severity.capitalize() + ", waived" * bool(finding.waiver_id)


def _size(size_bytes: int | None) -> str:
    return phrases.size(size_bytes) if size_bytes else ""


def _line(text: str, style: Style = SMALL, most_lines: int = 4) -> Text:
    return Text(text, style, most_lines=most_lines)
