"""The check of a Terraform plan as plain text, and as Markdown for a pull request."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from diskscape.core.model.wording import name_some
from diskscape.core.sources.capture.text import printable
from diskscape.core.views.terraform import ChangedFinding, PlanCheck, PlanRemark

# GitHub takes 65,536 characters in a comment.
_LONGEST_SECTION = 8000
_LABELS = {"unrelated": "NOT CHECKED"}


class _Item(NamedTuple):
    place: str
    lines: list[str]
    code: str | None = None
    """Written by Diskscape, with no text from a host or a plan."""


def as_text(check: PlanCheck) -> str:
    lines = [f"{_label(check)}: {check.headline}"]
    for title, items in _sections(check):
        lines += ["", title]
        for place, same in groupby(items, key=lambda item: item.place):
            lines += [f"- {place}"] if place else []
            for item in same:
                first, *more = [*item.lines, *(item.code or "").splitlines()]
                lines += [f"{'  ' * bool(place)}- {first}", *(f"{'  ' * bool(place)}  {line}" for line in more)]
    # Azure Pipelines obeys ##vso[...] anywhere in a line of output.
    return "\n".join(re.sub(r"#(?=#)", "# ", printable(line)) for line in lines)


def as_markdown(check: PlanCheck) -> str:
    parts = [f"## Diskscape: {_label(check)}", _escaped(check.headline)]
    for title, items in _sections(check):
        entries: list[str] = []
        length = 0
        for entry in map(_entry, items):
            if (length := length + len(entry)) > _LONGEST_SECTION and entries:
                entries.append(f"- And {len(items) - len(entries)} more. The text and JSON forms list them all.")
                break
            entries.append(entry)
        parts += [f"### {title}", "\n".join(entries)]
    return "\n\n".join(parts)


def _label(check: PlanCheck) -> str:
    return _LABELS.get(check.result, check.result.upper())


def _entry(item: _Item) -> str:
    lines = [*([f"**{_escaped(item.place.strip())}**"] if item.place else []), *map(_escaped, item.lines)]
    code = "".join(f"\n  {line}" for line in ["```hcl", *item.code.splitlines(), "```"]) if item.code else ""
    return "- " + "  \n  ".join(lines) + code


def _escaped(text: str) -> str:
    """A zero-width space keeps a mention, the number of an issue or an address from becoming a link."""
    text = re.sub(r"[\\`*_{}\[\]<>#!|~&$]|^[-+=]", r"\\\g<0>", printable(text))
    return re.sub(r"@|#|:(?=\S)|www(?=\.)", r"\g<0>&#8203;", text)


def _sections(check: PlanCheck) -> Iterator[tuple[str, list[_Item]]]:
    sections = {
        "Findings that the plan opens or makes worse": [_opened(each) for each in check.opens],
        "Storage with data that the plan destroys or detaches": list(map(_remark, check.losses)),
        "Changes that stop a VM or detach a disk": list(map(_remark, check.interruptions)),
        "What is not known": list(map(_remark, check.unknown)),
        "Findings that the plan fixes": [_Item(_place_of(each), [_summary(each)]) for each in check.cures],
        "Cost, without the price of VMs": [_Item("", [check.cost.text, check.cost.origin])] if check.cost else [],
        "Notes": [*map(_remark, check.notes), *_coverage(check)],
    }
    return ((title, items) for title, items in sections.items() if items)


def _place(sids: list[str], host: str | None, volumes: list[str]) -> str:
    return " on ".join(filter(None, [", ".join(sids), host])) + f": {name_some(volumes)}" * bool(volumes)


def _place_of(finding: ChangedFinding) -> str:
    return _place(finding.sids, finding.host, [finding.volume] if finding.volume else [])


def _summary(finding: ChangedFinding) -> str:
    marks = [
        finding.rule,
        *["suspected"] * finding.suspected,
        *["gets worse"] * bool(finding.was),
    ]
    return f"{finding.severity.upper()}: {finding.summary} ({', '.join(marks)})."


def _opened(finding: ChangedFinding) -> _Item:
    lines = [_summary(finding), f"Expected: {finding.expected}.", f"After the plan: {finding.observed}."]
    # Its first line is for those who would use az.
    code = (finding.fix_terraform or "").partition("\n")[2] if finding.severity != "info" else ""
    return _Item(_place_of(finding), lines, code or None)


def _remark(remark: PlanRemark) -> _Item:
    lines = [remark.text, *([remark.next_step] if remark.next_step else [])]
    return _Item(_place(remark.sids, remark.host, remark.volumes), lines)


def _coverage(check: PlanCheck) -> Iterator[_Item]:
    if check.hosts:
        yield _Item("", [f"Checked: {name_some(check.hosts)}."])
    if check.not_checked:
        yield _Item("", [f"Not checked, because they belong to no known host: {name_some(check.not_checked)}."])
