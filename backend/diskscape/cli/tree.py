"""Draws a judged host in the terminal. Host text is never read as markup."""

from itertools import groupby

from rich.console import Console
from rich.padding import Padding
from rich.text import Text
from rich.tree import Tree

from diskscape.core.intake.inventory import FileState
from diskscape.core.rules.support.wording import name_size
from diskscape.core.topology.model import DATA_AND_LOG, Area
from diskscape.core.view import CheckView, DiskView, FindingView, VolumeView

_STYLES = {
    "ok": "bold green",
    "info": "cyan",
    "unknown": "bold magenta",
    "warning": "bold yellow",
    "critical": "bold red",
}
_SOURCES = {"arm": "Azure Resource Manager", "imds": "the VM's own metadata", None: "the host's command output"}
_KINDS = {"os": "OS disk", "resource": "temporary disk", "other": "not an Azure data disk", "unmapped": "unmapped"}


def print_check(view: CheckView, outputs: list[FileState]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(_tree(view))
    for finding in view.findings:
        _print_finding(console, finding)
    if view.not_evaluated:
        console.print("\nNot evaluated", style="bold")
        for reason in dict.fromkeys(entry.reason for entry in view.not_evaluated):
            rules = dict.fromkeys(entry.rule for entry in view.not_evaluated if entry.reason == reason)
            console.print(Padding(Text(f"{', '.join(rules)}: {reason}"), (0, 2), expand=False))
    if view.rules_off:
        console.print(f"\nTurned off by the policy: {', '.join(view.rules_off)}")
    if view.problems:
        console.print("\nFiles", style="bold")
        for name, problem in view.problems.items():
            console.print(Padding(Text(f"{name} {problem}"), (0, 2), expand=False))
    if lacking := [output for output in outputs if output.needed and output.state != "recognised"]:
        console.print("\nTo judge the rest, add the whole output of", style="bold")
        for output in lacking:
            console.print(f"  {output.command}", soft_wrap=True)
    if not view.installations and view.volumes:
        console.print("\nNo database was recognised by its paths, so no volume was judged as data or log.")
    if view.plan and len(view.plan.findings) > 1:
        console.print("\nAdd --plan to get these fixes as one plan.")
    console.print(Text.assemble("\nStatus: ", _badge(view.status)))


def _badge(level: str) -> Text:
    return Text(level.upper(), _STYLES[level])


def _tree(view: CheckView) -> Tree:
    azure = (
        f"{view.vm.size or 'size unknown'}, by {_SOURCES[view.vm.source]}" if view.vm else "nothing known from Azure"
    )
    tree = Tree(Text.assemble((view.host, "bold"), f"  {azure}"))
    groups: dict[str, list[VolumeView]] = {}
    for volume in view.volumes:
        groups.setdefault(", ".join(volume.sids), []).append(volume)
    for sids in sorted(groups, key=lambda sids: (not sids, sids)):
        branch = tree.add(Text(sids or "no SID", "bold"))
        for volume in groups[sids]:
            findings = [finding for finding in view.findings if finding.mount == volume.mount]
            node = branch.add(_volume(volume))
            if volume.ceiling and volume.role in DATA_AND_LOG:
                node.add(Text(f"ceiling: {volume.ceiling.summary}", "dim"))
            for file in volume.device_files:
                node.add(Text(f"{file.path}  {name_size(file.size_bytes) if file.size_bytes else ''}", "dim"))
            for disk in volume.disks:
                node.add(_disk(disk, findings))
    mounted = {disk.key for volume in view.volumes for disk in volume.disks}
    if unmounted := [disk for disk in view.disks if disk.key not in mounted]:
        branch = tree.add(Text("no mount seen", "bold"))
        for disk in unmounted:
            branch.add(_disk(disk, [finding for finding in view.findings if finding.mount is None]))
    return tree


def _volume(volume: VolumeView) -> Text:
    roles = " + ".join(Area(role, volume.database).label for role in volume.roles)
    layers = " on ".join(
        " + ".join(layer.name for layer in same)
        for kind, same in groupby(volume.layers, key=lambda layer: layer.kind)
        if kind != "partition"
    )
    stripes = None
    if volume.stripes and volume.stripes > 1:
        stripes = f"{volume.stripes} stripes" + (f" of {volume.stripe_size >> 10} KiB" if volume.stripe_size else "")
    details = ", ".join(filter(None, [volume.fs_type, volume.source if volume.nfs else layers, stripes]))
    return Text.assemble((volume.mount, "bold"), f"  {roles}" if roles else "", (f"  {details}", "dim"))


def _disk(disk: DiskView, findings: list[FindingView]) -> Text:
    parts = [
        _KINDS.get(disk.kind, f"LUN {disk.lun}"),
        disk.device or "no device",
        disk.tier or disk.storage_type,
        f"{disk.size_bytes / (1 << 30):.0f} GiB" if disk.size_bytes else None,
        f"cache {disk.caching or 'unknown'}" if disk.kind in ("data", "os") else None,
        "Write Accelerator" if disk.write_accelerator else None,
    ]
    line = Text("  ".join(filter(None, parts)))
    for finding in findings:
        if disk.key in finding.disk_keys:
            line.append_text(Text.assemble("  ", _badge(finding.severity), f" {finding.rule}"))
    return line


def _print_finding(console: Console, finding: FindingView) -> None:
    console.print(Text.assemble("\n", _badge(finding.severity), f" {finding.rule}  ", (finding.mount or "", "bold")))
    lines = [
        finding.summary,
        f"Expected: {finding.expected}",
        f"Observed: {finding.observed} (from {_SOURCES[finding.source]})",
    ]
    if finding.severity == "info":
        lines.append(f"More: diskscape rules {finding.rule}; the fix is in --format json")
        console.print(Padding(Text("\n".join(lines)), (0, 2), expand=False))
        return
    lines += [f"Why: {finding.why}", f"See: {finding.reference}"]
    lines += [f"{number}. {step}" for number, step in enumerate(finding.fix_steps, 1)]
    console.print(Padding(Text("\n".join(lines)), (0, 2), expand=False))
    for shell, commands in (("Azure CLI (bash)", finding.fix_az), ("PowerShell", finding.fix_powershell)):
        if commands:
            console.print(f"\n  {shell}:", style="dim")
            # A line that the terminal wraps can still be copied; one that Rich wraps cannot.
            console.print("\n".join(f"    {line}" for line in commands.split("\n")), soft_wrap=True)
