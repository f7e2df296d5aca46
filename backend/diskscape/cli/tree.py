"""Draws a judged host in the terminal."""

import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.grouping import grouped
from diskscape.core.model.wording import counted, name_size
from diskscape.core.sources.capture.text import printable
from diskscape.core.views import CheckView, DiskView, FindingView
from diskscape.core.views.inventory import FileState
from diskscape.core.views.layout import DiskGroupView, ShareView, VolumeView
from diskscape.core.views.wording import share_facts, share_service

_STYLES = {
    "ok": "bold green",
    "info": "cyan",
    "unknown": "bold magenta",
    "warning": "bold yellow",
    "critical": "bold red",
}
_SOURCES = {"arm": "Azure Resource Manager", "imds": "the VM's own metadata", None: "the host's command output"}
_KINDS = {"os": "OS disk", "resource": "temporary disk", "other": "not an Azure data disk", "unmapped": "unmapped"}
_MOST_SUMMARISED = 6


def print_summary(view: CheckView) -> None:
    steps = _next_steps(view, most=1) if view.status == "unknown" else ()
    hint = "Add --details for the layout, every finding and its fix" + ", or --plan for one plan" * bool(view.plan)
    _console().print(*_summary(view), *steps, Text(f"\n{hint}."), sep="\n")


def print_details(view: CheckView, outputs: list[FileState]) -> None:
    console = _console()
    findings = (line for finding in view.findings for line in _finding(finding))
    console.print(*_summary(view), Text(), sep="\n")
    console.print(_tree(view))
    console.print(*findings, *_remarks(view, outputs), *_next_steps(view), sep="\n")


def _summary(view: CheckView) -> Iterator[Text]:
    sids = sorted({sid for volume in view.all_volumes for sid in volume.sids})
    yield _row(_text(view.host, "bold"), _text(", ".join(sids)), _text(_azure(view)))
    counts = Counter(finding.severity for finding in view.findings)
    found = ", ".join(f"{number} {severity}" for severity, number in counts.items())
    yield Text("Status: ") + _badge(view.status) + f"  Findings: {found or 'none'}"
    alarms = [finding for finding in view.findings if finding.severity != "info"]
    by_rule = list(grouped(alarms, lambda each: (each.severity, each.rule, each.suspected)).values())
    yield from [Text()] * bool(alarms)
    for first, *more in by_rule[:_MOST_SUMMARISED]:
        places = [each.volume for each in (first, *more) if each.volume]
        place = " and ".join(places) if len(places) < 3 else f"{places[0]} and {len(places) - 1} more"
        yield _row(_mark(first), _text(place, "bold"), _text("(suspected)" * first.suspected))
        yield _paragraph(first.title if more else first.summary)
    if rest := sum(map(len, by_rule[_MOST_SUMMARISED:])):
        yield Text(f"And {counted(rest, 'more finding')}.")
    lacking = {
        "Rules that lack evidence": len({entry.rule for entry in view.not_evaluated}),
        "Files with a problem": len(view.problems),
        "Rules that the policy turns off": len(view.rules_off),
    }
    if line := " ".join(f"{what}: {number}." for what, number in lacking.items() if number):
        yield _heading(line, "")
    if view.status != "unknown" and view.next_steps:
        yield Text("There may be more findings, because important evidence is missing.")


def _azure(view: CheckView) -> str:
    return f"{view.vm.size or 'size unknown'}, by {_SOURCES[view.vm.source]}" if view.vm else "nothing known from Azure"


def print_next_steps(view: CheckView) -> None:
    for line in _next_steps(view):
        _console().print(line)


def _console() -> Console:
    # Rich must neither wrap nor cut a line: a command that the terminal wraps can still be copied.
    return Console(soft_wrap=True, width=100_000)


def _text(text: str, style: str = "") -> Text:
    """All that may come from a host passes here, so that it is read neither as markup nor as a terminal's codes."""
    return Text.assemble((printable(text), style))


def _row(*parts: Text) -> Text:
    return Text("  ").join(filter(None, parts))


def _paragraph(text: str) -> Text:
    """Indented and wrapped. A path or an address stays whole, so that it can be copied."""
    width = max(shutil.get_terminal_size().columns - 4, 38)
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return Text("\n").join(_text(f"  {line}") for line in lines)


def _badge(level: str) -> Text:
    return _text(level.upper(), _STYLES[level])


def _heading(text: str, style: str = "bold") -> Text:
    return Text("\n") + _text(text, style)


def _next_steps(view: CheckView, most: int | None = None) -> Iterator[Text]:
    if view.next_steps:
        yield _heading("Next steps" if view.status == "unknown" else "Next steps, since there may be more problems")
    for number, step in enumerate(view.next_steps[:most], 1):
        first, *more = step.reasons
        # A reason may begin with the name of a file or a command, which keeps its letters.
        first = re.sub(r"^(?:the|an?|it|no)(?= )", lambda word: word[0].capitalize(), first)
        yield _paragraph(f"{number}. {first}" + f" (and {len(more)} more like it)" * bool(more) + ".")
        yield _paragraph(step.step)
        yield from (_text(f"    {line}") for line in (step.command or "").splitlines())
    if most and (rest := view.next_steps[most:]):
        yield Text(f"  And {len(rest)} more.")


def _remarks(view: CheckView, outputs: list[FileState]) -> Iterator[Text]:
    if view.not_evaluated:
        yield _heading("Not evaluated")
        rules: dict[str, dict[str, None]] = {}
        for entry in view.not_evaluated:
            rules.setdefault(entry.reason, {})[entry.rule] = None
        yield from (_paragraph(f"{', '.join(names)}: {reason}") for reason, names in rules.items())
    if view.rules_off:
        yield Text(f"\nTurned off by the policy: {', '.join(view.rules_off)}")
    if view.problems:
        yield _heading("Files")
        yield from (_paragraph(f"{name} {problem}") for name, problem in view.problems.items())
    in_steps = {line for step in view.next_steps for line in (step.command or "").splitlines()}
    if lacking := [it for it in outputs if it.needed and it.state != "recognised" and it.command not in in_steps]:
        yield _heading("To check the rest, add the whole output of")
        yield from (_text(f"  {output.command}") for output in lacking)
    if _is_application_server(view):
        yield Text("\nThis is an application server: it holds SAP's files and no database.")
    elif not view.installations and view.all_volumes and view.has_guest:
        yield Text("\nNo database was recognised by its paths, so no volume was checked as data or log.")
    if view.plan and len(view.plan.findings) > 1:
        yield Text("\nAdd --plan to get these fixes as one plan.")


def _is_application_server(view: CheckView) -> bool:
    """A data disk or a share of no known role may hold a database that was not recognised."""
    roles = {it.role for it in view.volumes if it.role or it.nfs or any(disk.kind == "data" for disk in it.disks)}
    return not view.installations and "sap" in roles and None not in roles


def _tree(view: CheckView) -> Tree:
    tree = Tree(_text(view.host, "bold"))
    volumes = sorted(view.all_volumes, key=lambda volume: (not volume.sids, volume.sids))
    for sids, same in groupby(volumes, key=lambda volume: ", ".join(volume.sids)):
        branch = tree.add(_text(sids or "no SID", "bold"))
        branch.children += (_volume(volume, view.findings) for volume in same)
    used = {disk.key for volume in volumes for disk in volume.disks}
    if unused := [_disk(disk, view.findings) for disk in view.disks if disk.key not in used]:
        tree.add(_text("no mount seen", "bold")).children += unused
    return tree


def _volume(volume: VolumeView, findings: list[FindingView]) -> Tree:
    tree = Tree(_volume_label(volume))
    if volume.ceiling and volume.role in DATA_AND_LOG:
        tree.add(_text(f"ceiling: {volume.ceiling.summary}", "dim"))
    for file in volume.device_files:
        tree.add(_text(f"{file.path}  {name_size(file.size_bytes) if file.size_bytes else ''}", "dim"))
    # A finding with no volume is marked wherever its disks are drawn.
    own = [finding for finding in findings if finding.volume in (volume.key, None)]
    tree.children += (_disk(disk, own) for disk in volume.disks)
    tree.children += (_share(share, [each for each in own if each.volume]) for share in volume.shares)
    return tree


def _volume_label(volume: VolumeView) -> Text:
    roles = " + ".join(Area(role, volume.database).label for role in volume.roles) + " (suspected)" * volume.suspected
    layers = " on ".join(
        " + ".join(layer.name for layer in same)
        for layer_kind, same in groupby(volume.layers, key=lambda layer: layer.kind)
        if layer_kind != "partition"
    )
    stripes = None
    if volume.stripes and volume.stripes > 1 and not isinstance(volume, DiskGroupView):
        stripes = f"{volume.stripes} stripes" + (f" of {volume.stripe_size >> 10} KiB" if volume.stripe_size else "")
    return _row(
        _text(volume.key, "bold"), _text(roles), _text(", ".join(filter(None, [volume.kind, layers, stripes])), "dim")
    )


def _disk(disk: DiskView, findings: list[FindingView]) -> Tree:
    parts = [
        _KINDS.get(disk.kind, f"LUN {disk.lun}"),
        disk.device or "no device",
        disk.tier or disk.storage_type,
        f"{disk.size_bytes / (1 << 30):.0f} GiB" if disk.size_bytes else None,
        f"cache {disk.caching or 'unknown'}" if disk.kind in ("data", "os") else None,
        "Write Accelerator" if disk.write_accelerator else None,
    ]
    marks = (_mark(finding) for finding in findings if disk.key in finding.disk_keys)
    return Tree(_row(*map(_text, filter(None, parts)), *marks))


def _share(share: ShareView, findings: list[FindingView]) -> Tree:
    parts = [share_service(share), share.export, *share_facts(share), "not tied to Azure" * bool(share.unknown)]
    return Tree(_row(*map(_text, parts), *map(_mark, findings)))


def _mark(finding: FindingView) -> Text:
    return _badge(finding.severity) + f" {finding.rule}"


def _finding(finding: FindingView) -> Iterator[Text]:
    yield _row(
        Text("\n") + _mark(finding), _text(finding.volume or "", "bold"), _text("(suspected)" * finding.suspected)
    )
    yield _paragraph(finding.summary)
    yield _paragraph(f"Expected: {finding.expected}")
    yield _paragraph(f"Observed: {finding.observed} (from {_SOURCES[finding.source]})")
    if finding.severity == "info":
        yield _paragraph(f"More: diskscape rules {finding.rule}; the fix is in --format json")
        return
    yield _paragraph(f"Why: {finding.why}")
    yield _text(f"  See: {finding.reference}")
    yield from (_paragraph(f"{number}. {step}") for number, step in enumerate(finding.fix_steps, 1))
    shells = {"Azure CLI (bash)": finding.fix_az, "PowerShell": finding.fix_powershell}
    for shell, commands in (shells | {"Terraform": finding.fix_terraform}).items():
        if commands:
            yield _heading(f"  {shell}:", "dim")
            yield from (_text(f"    {line}") for line in commands.split("\n"))
