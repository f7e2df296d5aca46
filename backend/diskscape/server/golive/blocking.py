"""What shuts the gate of a signed system although it has not changed."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session, aliased

from diskscape.server.db.base import JsonObject
from diskscape.server.db.judging import Finding, FindingEvent, SuspendedWaiver
from diskscape.server.db.waivers import Waiver
from diskscape.server.golive.baseline import is_new_rule
from diskscape.server.golive.facts import Facts
from diskscape.server.golive.items import CACHE, FRESH
from diskscape.server.golive.schemas import Gap, Item, ItemFinding

_EVENT, _SUSPENDED = aliased(FindingEvent), select(SuspendedWaiver.waiver_id)


def doubts(signed: JsonObject | None, items: Sequence[Item]) -> list[str]:
    """Why a change could go unseen: no word on cache settings, an old report, or a rule that the signers saw judged."""
    found = [gap.what for item in items for gap in _doubtful(signed, item)]
    silent = (finding for item in items if item.id == FRESH.id for finding in _alarms(item))
    return found or [_described(finding) for finding in silent]


def blockers(signed: JsonObject, items: Sequence[Item], named: set[int]) -> Iterator[str]:
    """Each fault that no waiver covers, and each waiver or tick that the signers relied on and that is gone.

    `named` are the findings that count as a change or as newly found.
    """
    for item in items:
        if item.id != FRESH.id:
            yield from (_described(finding) for finding in _alarms(item) if finding.id not in named)
        doubtful = _doubtful(signed, item)
        for gap in () if item.gap_waiver_id else (each for each in item.gaps if each not in doubtful):
            # Nothing is signed with a gap that is not waived.
            if item.id in signed["gaps"]:
                yield f"{item.title}: its waiver has ended. {gap.what}"
            elif item.id in signed["ticks"] and gap.is_unticked:
                yield f"{item.title}: its tick was removed."


def silenced(db: Session, facts: Facts, signed_at: datetime) -> Iterator[str]:
    """Critical faults that a change of policy has hidden since. One person must not do what takes a waiver two."""
    hosts = {node.host.id: node.host.name for node in facts.nodes}
    lives = select(func.max(Finding.id)).where(Finding.host_id.in_(hosts))
    last_event = select(func.max(FindingEvent.id)).where(
        FindingEvent.finding_id == Finding.id, FindingEvent.kind != "changed"
    )
    in_force = (Waiver.state == "granted") | (Waiver.decided_at.is_not(None) & Waiver.id.in_(_SUSPENDED))
    hidden = select(Finding).where(
        Finding.id.in_(lives.group_by(Finding.host_id, Finding.rule, Finding.subject).correlate(None)),
        Finding.closed_at.is_not(None) | (Finding.severity == "info"),
        exists().where(
            _EVENT.id == last_event.correlate(Finding).scalar_subquery(),
            _EVENT.cause == "policy",
            _EVENT.recorded_at > signed_at,
        ),
        exists().where(_EVENT.finding_id == Finding.id, _EVENT.severity == "critical"),
        ~exists().where(Waiver.finding_id == Finding.id, in_force, Waiver.expires_at > facts.now),
    )
    for finding in db.scalars(hidden.order_by(Finding.id)):
        if facts.concerns(finding.view["sids"]):
            place = " ".join(filter(None, [hosts[finding.host_id], finding.volume]))
            yield f"The policy has hidden a critical finding on {place}, so sign again: {finding.view['summary']}"


def _doubtful(signed: JsonObject | None, item: Item) -> list[Gap]:
    accepted = {part for each in (signed["gaps"] if signed else {}).values() for part in each["parts"]}
    return [
        gap
        for gap in item.gaps
        if not item.gap_waiver_id
        and (gap.essential or not (signed and gap.rule and is_new_rule(signed, gap.rule)))
        and (item.id in (CACHE.id, FRESH.id) or (gap.rule and not gap.parts <= accepted))
    ]


def _alarms(item: Item) -> list[ItemFinding]:
    return [finding for finding in item.findings if finding.severity != "info" and not finding.waiver_id]


def _described(finding: ItemFinding) -> str:
    place = " ".join(filter(None, [finding.host, finding.volume or finding.mount]))
    return f"No waiver covers the {finding.severity} finding on {place}: {finding.summary}"
