"""The checklist at a glance, and each item with what is against it and for it."""

from collections import Counter
from collections.abc import Iterator

from reportlab.platypus import Flowable

from diskscape.core.model.phrases import disk_list
from diskscape.core.model.wording import counted
from diskscape.server.golive.pdf.wording import done, passed_rules, place
from diskscape.server.golive.schemas import Checklist, Item, ItemFinding, ItemState
from diskscape.server.pdf.blocks import Badge, chapter, on_one_page, section, table
from diskscape.server.pdf.text import AMBER, BODY, GREEN, GREY, QUIET, RED, SMALL_STRONG, STRONG, Text, fact

_COLOURS = {"passed": GREEN, "failed": RED, "missing-evidence": RED, "waived": AMBER, "not-applicable": GREY}


def _badge(state: ItemState) -> Badge:
    return Badge(state.replace("-", " "), _COLOURS[state], solid=_COLOURS[state] is RED, dashed=state == "waived")


def against(item: Item) -> str:
    """What blocks it, in a few words."""
    unwaived = Counter(each.severity for each in item.findings if each.severity != "info" and not each.waiver_id)
    parts = [counted(count, f"{severity} finding") for severity, count in unwaived.items()]
    if item.gaps and not item.gap_waiver_id:
        parts.append("not ticked" if item.manual_id else f"{counted(len(item.gaps), 'piece')} of evidence missing")
    return ", ".join(parts)


def _remark(item: Item) -> str:
    waivers = sorted({each for each in (item.gap_waiver_id, *(f.waiver_id for f in item.findings)) if each})
    infos = sum(finding.severity == "info" for finding in item.findings)
    parts = [
        against(item),
        *(f"waiver #{waiver}" for waiver in waivers),
        counted(infos, "info finding") if infos else "",
        counted(len(item.notes), "note") if item.notes else "",
        f"ticked by {item.tick.ticked_by}" if item.tick else "",
    ]
    return ", ".join(filter(None, parts))


def overview(checklist: Checklist) -> Iterator[Flowable]:
    yield from chapter("At a glance")
    rows = [
        [Text(f"{number}. {item.title}", most_lines=12), _badge(item.state), Text(_remark(item), QUIET, most_lines=12)]
        for number, item in enumerate(checklist.items, 1)
    ]
    yield table(["Item", "State", "Remarks"], [240, 102, 157], rows)


def items(checklist: Checklist) -> Iterator[Flowable]:
    yield from chapter(
        "Items",
        "A warning or critical finding blocks unless it is waived, and so does missing evidence. "
        "An info finding does not block. Appendix B lists the rules behind each item.",
        room=310,
    )
    for number, item in enumerate(checklist.items, 1):
        details = list(_details(item, checklist))
        yield from section(f"{number}. {item.title}", _badge(item.state), on_one_page(details))
        yield from details


def _details(item: Item, checklist: Checklist) -> Iterator[Text]:
    if item.description:
        yield fact("Asks that", item.description)
    for finding in item.findings:
        yield from _finding(finding)
    for gap in item.gaps:
        label = f"Missing, waiver #{item.gap_waiver_id}" if item.gap_waiver_id else "Missing"
        yield fact(label, gap.what, STRONG, SMALL_STRONG.coloured(AMBER if item.gap_waiver_id else RED), before=4)
        yield fact("To supply it", " ".join(filter(None, [gap.how, gap.command])))
    for note in item.notes:
        yield fact("Note", note, label_style=SMALL_STRONG, before=4)
    # A rule can pass on one volume of a host and fail on another.
    label = "Evidence for the rest" if item.findings or item.gaps else "Evidence"
    in_appendix = passed_rules(item)
    checked = ", ".join(host.name for host in checklist.hosts if any(it.host_id == host.id for it in in_appendix))
    lines = [f"Checked on {checked}."] * bool(checked) + [it.text for it in item.evidence if it not in in_appendix]
    for number, line in enumerate(lines):
        yield fact("" if number else label, line, before=1 if number else 4)
    if tick := item.tick:
        yield fact("Ticked", done(tick.ticked_at, tick.ticked_by))
        yield fact("Comment", tick.comment)
        if tick.link:
            yield fact("Link", tick.link)
    if item.state == "not-applicable" and not item.notes:
        yield fact("", "Its rules found nothing to check on these hosts.")


def _finding(finding: ItemFinding) -> Iterator[Text]:
    is_info = finding.severity == "info"
    colour = GREY if is_info else AMBER if finding.waiver_id else RED
    label = finding.severity.capitalize() + (f", waiver #{finding.waiver_id}" if finding.waiver_id else "")
    luns = [disk_list(f"lun-{lun}" for lun in finding.luns)] if finding.luns else []
    yield fact(label, finding.summary, BODY if is_info else STRONG, SMALL_STRONG.coloured(colour), before=5)
    yield fact("Where", ", ".join([place(finding), *luns]), before=0)
    yield fact("Expected", finding.expected, before=0)
    yield fact("Observed", finding.observed, before=0)
