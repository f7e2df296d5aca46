"""What the system was judged by: the versions of Diskscape and its rules, and the policy in full."""

from collections.abc import Iterator
from itertools import zip_longest

from reportlab.platypus import Flowable, Table

from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION
from diskscape.server.golive.pdf.blocks import BARE, chapter, section
from diskscape.server.golive.pdf.pages import WIDTH
from diskscape.server.golive.pdf.text import CODE, SMALL, Text, fact
from diskscape.server.golive.schemas import Record

_COLUMNS = 4


def basis(record: Record) -> Iterator[Flowable]:
    checklist = record.checklist
    yield from chapter("Rules and policy", room=260)
    yield fact("Judged by", f"Diskscape {checklist.diskscape_version}; record format {record.format}", before=4)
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
