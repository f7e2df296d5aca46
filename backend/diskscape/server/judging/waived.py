"""What a waiver of a finding covers, and when it stops doing so."""

from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from diskscape.core.history.seal import without_device_letters
from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.core.rules import rules_that
from diskscape.server.db.alerts import note_unwaived
from diskscape.server.db.base import JsonObject
from diskscape.server.db.judging import Finding, SuspendedWaiver
from diskscape.server.db.waivers import LIVE, Waiver, by_itself, end_waiver

_OF_HOST = Finding.host_id == bindparam("host")
_LIVE = (
    select(Waiver, Finding)
    .join(Finding)
    .where(_OF_HOST, Waiver.state.in_(LIVE))
    .order_by(Waiver.id)
    .with_for_update(of=Waiver)
)
_COVERED = select(Finding).where(
    _OF_HOST, Finding.closed_at.is_(None), Finding.waived | Finding.id.in_(bindparam("ids"))
)


def lasting(rule: str, observed: str) -> str:
    """What a finding observes, less what moves by itself."""
    return "" if rule in rules_that(lambda each: each.observes_figures) else without_device_letters(observed)


def as_observed(finding: Finding) -> JsonObject:
    return {
        "severity": finding.severity,
        "luns": finding.view["luns"],
        "sids": finding.view["sids"],
        "observed": lasting(finding.rule, finding.view["observed"]),
    }


def how_it_got_worse(then: JsonObject, now: JsonObject) -> str | None:
    """Compares a finding as it was observed at two times."""
    rise = SEVERITY_RANK[now["severity"]] - SEVERITY_RANK[then["severity"]]
    if rise > 0:
        return f"The finding is now {now['severity']}."
    if new := sorted(set(now["luns"]) - set(then["luns"])):
        return f"The finding has spread to LUN {', '.join(map(str, new))}."
    if new := sorted(set(now["sids"]) - set(then["sids"])):
        return f"The finding now concerns {', '.join(new)} too."
    # What cannot be told to be better may be worse.
    is_better = rise < 0 or len(now["luns"]) < len(then["luns"])
    return None if is_better or now["observed"] == then["observed"] else f"The finding now shows: {now['observed']}."


def apply_waivers(db: Session, host_id: int, now: datetime, by_policy: bool = False) -> None:
    """Under the host's lock: ends the waivers that no longer fit, and marks the findings that are covered."""
    covered = set()
    for waiver, finding in db.execute(_LIVE, {"host": host_id}).all():
        if finding.closed_at:
            end_waiver(db, by_itself(now), waiver, "ended", "The finding was closed.", quietly=True)
        elif waiver.expires_at <= now:
            end_waiver(db, by_itself(now), waiver, "expired", "It has expired.")
        elif worse := how_it_got_worse(waiver.covers, as_observed(finding)):
            end_waiver(db, by_itself(now), waiver, "lapsed", worse)
            if by_policy:
                db.add(SuspendedWaiver(waiver_id=waiver.id))
        elif waiver.state == "granted":
            covered.add(finding.id)
    for finding in db.scalars(_COVERED, {"host": host_id, "ids": list(covered)}).all():
        if finding.id not in covered:
            note_unwaived(db, finding, now)
        finding.waived = finding.id in covered
