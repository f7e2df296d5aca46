"""The waivers that are granted or await a decision."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from diskscape.server.golive.pdf.wording import date_and_time, done
from diskscape.server.golive.schemas import Checklist
from diskscape.server.pdf.blocks import Badge, chapter, section
from diskscape.server.pdf.text import AMBER, GREY, STRONG, Text, fact


def waivers(checklist: Checklist) -> Iterator[Flowable]:
    if not checklist.waivers:
        yield from chapter("Waivers", room=70)
        yield Text("No waiver is granted or requested.", before=4)
        return
    yield from chapter(
        "Waivers",
        "A granted waiver accepts one finding, or one item's missing evidence, until it expires or the problem gets "
        "worse. A pending waiver covers nothing.",
        room=200,
    )
    for waiver in checklist.waivers:
        badge = Badge("granted", AMBER, dashed=True) if waiver.state == "granted" else Badge("not decided", GREY)
        yield from section(
            f"Waiver #{waiver.id}, of {'a finding' if waiver.finding_id else 'missing evidence'}", badge, 130
        )
        yield fact("For", waiver.subject, STRONG)
        yield fact("Reason", waiver.reason)
        yield fact("Ticket", waiver.ticket)
        yield fact("Expires", date_and_time(waiver.expires_at))
        yield fact("Asked for", done(waiver.requested_at, waiver.requested_by))
        if waiver.decided_by and waiver.decided_at:
            yield fact("Granted", done(waiver.decided_at, waiver.decided_by))
        if waiver.decision_comment:
            yield fact("Comment", waiver.decision_comment)
