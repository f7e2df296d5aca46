"""The findings that a bulk action is for, and those among them to which it cannot be applied."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import and_, false, or_, select
from sqlalchemy.orm import Session

from diskscape.server.accounts.auth import Caller
from diskscape.server.db.audit import Actor, audit
from diskscape.server.db.base import JsonObject
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding
from diskscape.server.db.reach import everywhere, is_within
from diskscape.server.errors import Invalid
from diskscape.server.landscape.findings import conditions
from diskscape.server.triage.schemas import MOST_FINDINGS, BulkOut, ChoiceIn, NotAppliedOut


class Chosen(NamedTuple):
    id: int
    closed_at: datetime | None
    first_sid: str | None
    host_id: int
    host: str
    landscape_id: int


class Choice:
    def __init__(self, caller: Caller, given: ChoiceIn) -> None:
        """It reads all that the caller may see, so that it can name the findings that they may not change."""
        if not (given.ids or given.matching):
            raise Invalid("findings: give ids or matching.")
        matches = or_(false(), *(and_(Finding.closed_at.is_(None), *conditions(it, caller)) for it in given.matching))
        query = select(Finding.id, Finding.closed_at, Finding.first_sid, Host.id, Host.name, Host.landscape_id)
        query = query.join_from(Finding, Host).where(Finding.id.in_(given.ids) | matches).order_by(Finding.id)
        without = set(given.without) - set(given.ids)
        with replace(caller, reach=caller.reaches.get("viewer", caller.reach)).reading() as db:
            rows = db.execute(query.limit(MOST_FINDINGS + len(without) + 1)).all()
        self.findings = [each for each in map(Chosen._make, rows) if each.id not in without]
        if len(self.findings) > MOST_FINDINGS:
            raise Invalid(f"One action can take at most {MOST_FINDINGS:,} findings. Narrow the selection.")
        self._host_ids = {each.host_id for each in self.findings}
        self._left_out: dict[str, list[int]] = defaultdict(list)
        if unknown := set(given.ids) - set(self.ids):
            self._left_out["There is no such finding."] = sorted(unknown)
        forbidden = "Your role in the finding's landscape does not allow this."
        self.leave_out(lambda each: None if is_within([each.landscape_id], caller.reach) else forbidden)

    @property
    def ids(self) -> list[int]:
        return [each.id for each in self.findings]

    def leave_out(self, reason_of: Callable[[Chosen], str | None]) -> None:
        kept = []
        for each in self.findings:
            if reason := reason_of(each):
                self._left_out[reason].append(each.id)
            else:
                kept.append(each)
        self.findings = kept

    def leave_out_closed(self) -> None:
        self.leave_out(lambda each: "The finding is closed." if each.closed_at else None)

    def conclude(
        self, db: Session, actor: Actor, action: str, after: JsonObject, before: JsonObject | None = None
    ) -> BulkOut:
        """Writes the one audit entry of the action, unless it applied to nothing."""
        left_out = [NotAppliedOut(reason=reason, ids=ids) for reason, ids in self._left_out.items()]
        if ids := self.ids:
            target = f"finding {ids[0]}" if len(ids) == 1 else f"{len(ids)} findings"
            listed = {"findings": ids, "not_applied": [each.model_dump() for each in left_out]}
            # The entry names those that were left out too, so its readers must see their landscapes as well.
            with everywhere(db):
                hosts = db.scalars(select(Host).where(Host.id.in_(self._host_ids))).all()
            audit(db, actor, action, target, before, after | listed, about=hosts)
        return BulkOut(applied=ids, not_applied=left_out)
