"""What the system was checked by: the versions of Diskscape and its rules, and the policy in full."""

from collections.abc import Iterator
from itertools import zip_longest

from reportlab.platypus import Flowable, Table

from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION
from diskscape.server.golive.pdf.wording import passed_rules, place, rules_off
from diskscape.server.golive.schemas import Record
from diskscape.server.pdf.blocks import BARE, chapter, section
from diskscape.server.pdf.pages import WIDTH
from diskscape.server.pdf.text import CODE, SMALL, Text, fact

_COLUMNS = 4


def basis(record: Record) -> Iterator[Flowable]:
    checklist = record.checklist
    yield from chapter("Appendix B: Rules and policy", room=260)
    yield fact("Checked by", f"Diskscape {checklist.diskscape_version}; record format {record.format}", before=4)
    if off := rules_off(checklist):
        yield fact("Switched off", ", ".join(off))
    yield from section("Rules behind each item")
    for number, item in enumerate(checklist.items, 1):
        if item.rules:
            yield fact(f"Item {number}", ", ".join(item.rules))
            yield from (fact("", each.text, SMALL, before=0) for each in passed_rules(item))
            yield from (fact("", f"Found by {each.rule}: {place(each)}", SMALL, before=0) for each in item.findings)
    yield from section("Versions of the rules")
    cells = [Text(f"{rule} v{version}", SMALL) for rule, version in sorted(checklist.rule_versions.items())]
    height = len(cells) // _COLUMNS + 1
    columns = (cells[start : start + height] for start in range(0, height * _COLUMNS, height))
    if rows := list(zip_longest(*columns, fillvalue=Text("", SMALL))):
        yield Table(rows, [WIDTH / _COLUMNS] * _COLUMNS, style=BARE)
    yield from section(f"Policy, version {checklist.policy_version}")
    if checklist.policy_version == BUILT_IN_POLICY_VERSION:
        yield Text("The built-in policy, which nobody has changed:", before=2)
    yield Text(checklist.policy_text.rstrip(), CODE)
