"""Counts open findings by rule, system or owner."""

from typing import Any

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.core.rules import catalogue
from diskscape.server.db.accounts import User
from diskscape.server.db.history import FindingOwner
from diskscape.server.db.judging import Finding, FindingSystem
from diskscape.server.db.policy import System
from diskscape.server.landscape.findings import as_owner
from diskscape.server.triage.schemas import Grouping

_KEYS = {"rule": Finding.rule, "system": FindingSystem.system_id, "owner": FindingOwner.user_id}
_LEVELS = {
    level: func.count().filter(Finding.severity_rank == rank, ~Finding.waived).label(level)
    for level, rank in SEVERITY_RANK.items()
}


def counted(by: Grouping) -> Select[*tuple[Any, ...]]:
    """Worst first. Each row also says how many groups there are, which saves counting them again."""
    key, findings = _KEYS[by], func.count().label("findings")
    query = select(
        key.label("key"),
        *_LEVELS.values(),
        findings,
        func.count(Finding.host_id.distinct()).label("hosts"),
        func.count().filter(Finding.is_of_volume).label("volumes"),
        func.count().over().label("groups"),
    ).select_from(Finding)
    if by != "rule":
        query = query.outerjoin(key.class_)
    worst_first = (_LEVELS["critical"].desc(), _LEVELS["warning"].desc(), findings.desc())
    return query.where(Finding.closed_at.is_(None)).group_by(key).order_by(*worst_first, key)


def names(db: Session, by: Grouping, keys: list[Any]) -> dict[Any, str]:
    if by == "rule":
        return {key: rule.title if (rule := catalogue().get(key)) else key for key in keys}
    if by == "system":
        return {None: "No SID"} | {it.id: it.label for it in db.scalars(select(System).where(System.id.in_(keys)))}
    return {None: "Unassigned"} | {it.id: as_owner(it).name for it in db.scalars(select(User).where(User.id.in_(keys)))}
