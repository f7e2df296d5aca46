"""The table reads stored rows. The plans of one system are worked out on request, with its load as it is now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from fastapi.responses import StreamingResponse
from sqlalchemy import ColumnElement, Select, case, select
from sqlalchemy.orm import Session

from diskscape.core.cost.billing import billed_stores
from diskscape.core.cost.pricing import cost_change
from diskscape.core.model.gaps import GapKind
from diskscape.core.readiness.plans import to_nvme, to_premium_v2
from diskscape.core.readiness.verdicts import State, Verdict, doubt_of, worst
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.base import existing
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import HostState, Membership
from diskscape.server.db.policy import System
from diskscape.server.db.readiness import HostReadiness
from diskscape.server.db.text_search import has_text
from diskscape.server.exports.sheets import Cell, Format, download
from diskscape.server.judging.inputs import StoredHost, current_input
from diskscape.server.judging.readiness import VERDICTS
from diskscape.server.landscape.hosts import stale_before
from diskscape.server.prices.lists import in_force
from diskscape.server.readiness import schemas
from diskscape.server.web import Page, Paging, count

_OUTDATED = GapKind("host-outdated", "Let the host report, or import a new capture.")(
    "Diskscape has no current evidence of this host"
)
_MIGRATIONS = {"premium_v2": "Premium SSD v2", "nvme": "NVMe"}
_STATES: dict[State, str] = {
    "blocked": "Blocked",
    "unknown": "Not known",
    "ready": "Ready",
    "done": "Done",
    "not-applicable": "No data disks",
}
_WIDTHS = {"SID": 10, "Landscape": 14, "Host": 16, "VM size": 22, "Migration": 16, "Volumes": 36, "State": 12}
_WIDTHS |= dict.fromkeys(["Obstacles", "Not known", "Next steps"], 70)
_ROWS_AT_ONCE = 500


class _Row(NamedTuple):
    host: Host
    vm_size: str | None
    systems: list[System]
    verdicts: dict[str, list[Verdict]]


def list_readiness(caller: Caller, paging: Paging, filters: schemas.ReadinessFilter) -> Page[schemas.ReadinessRowOut]:
    query = _matching(filters, caller.now)
    with caller.reading() as db:
        items = [
            schemas.ReadinessRowOut.model_validate(
                {
                    "host_id": host.id,
                    "host": host.name,
                    "landscape": host.landscape,
                    "vm_size": size,
                    "systems": systems,
                }
                | {migration: _cell(each) for migration, each in verdicts.items()}
            )
            for host, size, systems, verdicts in _rows(db, db.scalars(paging.of(query)).all(), caller.now)
        ]
        return Page(items=items, total=count(db, query))


def export(caller: Caller, format: Format, filters: schemas.ReadinessFilter) -> StreamingResponse:
    with caller.reading() as db:
        ids = db.scalars(_matching(filters, caller.now)).all()
    return download("readiness", format, _WIDTHS, _lines(caller, ids), caller.now)


def of_system(caller: Caller, system_id: int) -> schemas.ReadinessOut:
    with caller.reading() as db:
        system = existing(db, System, system_id, "system")
        members = select(Membership.host_id).where(Membership.system_id.in_(system.included_ids))
        hosts = db.scalars(select(Host).where(Host.id.in_(members)).order_by(Host.name, Host.id)).all()
        return _plans(db, caller, system.sid, hosts)


def of_host(caller: Caller, host_id: int) -> schemas.ReadinessOut:
    with caller.reading() as db:
        host = existing(db, Host, host_id, "host")
        return _plans(db, caller, host.name, [host])


def _plans(db: Session, caller: Caller, name: str, hosts: Sequence[Host]) -> schemas.ReadinessOut:
    found, unread, prices = [], [], in_force(db, caller.runtime)
    for host in hosts:
        stored = StoredHost.load(db, host.id)
        if host.retired_at or not stored.is_checked:
            unread.append(host.name)
            continue
        inputs = current_input(db, caller.runtime, stored)
        is_late = stored.state.reported_at and stored.state.reported_at < stale_before(caller.now)
        doubts = [_OUTDATED] if is_late or stored.state.is_azure_stale else []
        premium_v2, after = to_premium_v2(inputs, doubts)
        found.append(
            schemas.HostReadinessOut(
                host_id=host.id,
                host=host.name,
                vm_size=inputs.host.vm.size,
                premium_v2=premium_v2,
                nvme=to_nvme(inputs, doubts),
                cost=prices and cost_change(billed_stores(inputs.host), billed_stores(after), prices),
            )
        )
    unseen = [Verdict(each, "unknown") for each in unread]
    return schemas.ReadinessOut(
        name=name,
        premium_v2=worst([*unseen, *(volume.verdict for each in found for volume in each.premium_v2.volumes)]),
        nvme=worst([*unseen, *(each.nvme.verdict for each in found)]),
        hosts=found,
        unread=unread,
    )


def _is_outdated(now: datetime) -> ColumnElement[bool]:
    """Time alone ends "ready", so it is asked when the rows are read."""
    return (HostState.reported_at < stale_before(now)) | HostState.is_azure_stale | HostState.error.is_not(None)


def _joined(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    with_host = query.select_from(HostReadiness).join(Host, Host.id == HostReadiness.host_id)
    return with_host.join(HostState, HostState.host_id == Host.id).order_by(HostReadiness.label, HostReadiness.host_id)


def _matching(filters: schemas.ReadinessFilter, now: datetime) -> Select[*tuple[Any, ...]]:
    query = _joined(select(HostReadiness.host_id)).where(Host.retired_at.is_(None))
    for column, state in ((HostReadiness.premium_v2, filters.premium_v2), (HostReadiness.nvme, filters.nvme)):
        if state:
            query = query.where(case(((column == "ready") & _is_outdated(now), "unknown"), else_=column) == state)
    if filters.landscape:
        query = query.where(Host.is_in(filters.landscape))
    return query.where(has_text(HostReadiness.label, filters.q)) if filters.q else query


def _rows(db: Session, ids: Sequence[int], now: datetime) -> list[_Row]:
    systems = defaultdict[int, list[System]](list)
    members = select(Membership.host_id, System).join(System).where(Membership.host_id.in_(ids)).order_by(System.sid)
    for host_id, system in db.execute(members):
        systems[host_id].append(system)
    query = _joined(select(Host, HostState.vm_size, HostReadiness.verdicts, _is_outdated(now))).where(Host.id.in_(ids))
    rows = []
    for host, size, stored, is_outdated in db.execute(query):
        verdicts = VERDICTS.validate_python(stored)
        if is_outdated:
            verdicts = {migration: [_outdated(it) for it in each] for migration, each in verdicts.items()}
        rows.append(_Row(host, size, systems[host.id], verdicts))
    return rows


def _outdated(verdict: Verdict) -> Verdict:
    if verdict.state == "done":
        return verdict
    state: State = "blocked" if verdict.obstacles else "unknown"
    return replace(verdict, state=state, unknown=[*verdict.unknown, doubt_of(_OUTDATED)])


def _cell(verdicts: list[Verdict]) -> schemas.ReadinessCellOut:
    reasons = [it for each in verdicts for it in each.obstacles] or [it for each in verdicts for it in each.unknown]
    return schemas.ReadinessCellOut(
        state=worst(verdicts),
        reasons=list(dict.fromkeys(each.text for each in reasons)),
        ready=sum(each.state in ("ready", "done") for each in verdicts),
        parts=len(verdicts),
    )


def _lines(caller: Caller, ids: Sequence[int]) -> Iterator[Sequence[Cell]]:
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        with caller.reading() as db:
            lines = [line for row in _rows(db, ids[start : start + _ROWS_AT_ONCE], caller.now) for line in _of(row)]
        yield from lines


def _of(row: _Row) -> Iterator[Sequence[Cell]]:
    host = " ".join(each.sid for each in row.systems), row.host.landscape, row.host.name, row.vm_size
    for key, migration in _MIGRATIONS.items():
        for each in row.verdicts[key] or [Verdict("", "not-applicable")]:
            texts = ("\n".join(it.text for it in part) for part in (each.obstacles, each.unknown))
            steps = "\n".join(dict.fromkeys(it.next_step for it in (*each.obstacles, *each.unknown)))
            yield *host, migration, each.subject, _STATES[each.state], *texts, steps
