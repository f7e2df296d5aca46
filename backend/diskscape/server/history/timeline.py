"""One list, newest first, of changes, the events of findings, and retirements."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import get_args

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, literal, select, union_all
from sqlalchemy.orm import Session, defer

from diskscape.core.history.changes import Change, sids_concerned
from diskscape.server.azure.writers import HostChanges
from diskscape.server.db.history import HostEvent, Stay
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingEvent, Snapshot, SnapshotKind
from diskscape.server.db.text_search import has_text
from diskscape.server.history import events
from diskscape.server.history.former_systems import FormerSystems
from diskscape.server.history.schemas import EntryOut, TimelineFilter
from diskscape.server.history.scope import Scope
from diskscape.server.web import Page, Paging, count

# The order at one moment: a change stands above the findings that it caused.
_EVENT, _SNAPSHOT, _RETIREMENT = range(3)
_Source = Select[datetime, int, int]


def page(db: Session, scope: Scope, filters: TimelineFilter, paging: Paging) -> Page[EntryOut]:
    sources = list(_sources(scope, filters))
    # Each source is cut first, so that its index on the time does the sorting.
    newest = (
        select(source.order_by(*_newest_first(source)).limit(paging.offset + paging.limit).subquery())
        for source in sources
    )
    merged = select(union_all(*newest).subquery())
    at, row_id, source = merged.selected_columns
    rows = db.execute(paging.of(merged.order_by(at.desc(), source.desc(), row_id.desc()))).all()
    entries = _entries(db, scope, [(row.source, row.id) for row in rows])
    return Page(items=entries, total=sum(count(db, source) for source in sources))


def _newest_first(source: _Source) -> tuple[ColumnElement[datetime], ColumnElement[int]]:
    return source.selected_columns.at.desc(), source.selected_columns.id.desc()


def _sources(scope: Scope, filters: TimelineFilter) -> Iterator[_Source]:
    # For a few hosts the conditions are worded to fit no index but the host's: SQLite would pick the wrong one.
    few_hosts = scope.host_ids is not None or bool(filters.q)
    if filters.only != "changes":
        found = _source(FindingEvent, _EVENT, Finding.host_id, filters)
        if few_hosts:
            covered = scope.covers(Finding.host_id, FindingEvent.at, FindingEvent.detail["sids"])
            found = found.join(Finding).where(covered)
        if filters.info:
            yield found
        elif few_hosts:
            yield found.where(FindingEvent.severity != "info")
        else:
            yield from (found.where(FindingEvent.severity == severity) for severity in ("warning", "critical"))
    if filters.only != "findings":
        changed = _source(Snapshot, _SNAPSHOT, Snapshot.host_id, filters)
        if few_hosts:
            yield changed.where(Snapshot.kind != "", scope.covers(Snapshot.host_id, Snapshot.at, Snapshot.sids))
        else:
            yield from (changed.where(Snapshot.kind == kind) for kind in get_args(SnapshotKind))
        retired = _source(HostEvent, _RETIREMENT, HostEvent.host_id, filters)
        yield retired.where(scope.covers(HostEvent.host_id, HostEvent.at))


def _source(
    table: type[FindingEvent | Snapshot | HostEvent],
    source: int,
    host_id: SQLColumnExpression[int],
    filters: TimelineFilter,
) -> _Source:
    query = select(table.at, table.id, literal(source).label("source"))
    if filters.since:
        query = query.where(table.at >= filters.since)
    if filters.until:
        query = query.where(table.at <= filters.until)
    if filters.q:
        of_sid = select(Stay.host_id).where(Stay.sid == filters.q.upper())
        named = select(Host.id).where(has_text(Host.name, filters.q) | Host.id.in_(of_sid))
        query = query.where(host_id.in_(named))
    return query


def _entries(db: Session, scope: Scope, keys: list[tuple[int, int]]) -> list[EntryOut]:
    def ids(wanted: int) -> list[int]:
        return [row_id for source, row_id in keys if source == wanted]

    found = events.load(db, FindingEvent.id.in_(ids(_EVENT)))
    light = select(Snapshot).options(defer(Snapshot.configuration))
    snapshots = db.scalars(light.where(Snapshot.id.in_(ids(_SNAPSHOT)))).all()
    retirements = db.scalars(select(HostEvent).where(HostEvent.id.in_(ids(_RETIREMENT)))).all()
    host_ids = {it.finding.host_id for it in found} | {it.host_id for it in snapshots}
    host_ids |= {it.host_id for it in retirements}
    names = dict(db.execute(select(Host.id, Host.name).where(Host.id.in_(host_ids))).all())
    systems = FormerSystems(db, host_ids)
    times = [it.at for it in found] + [it.at for it in snapshots]
    in_azure = HostChanges(db, host_ids, min(times, default=datetime.max.replace(tzinfo=UTC)))
    entries: dict[tuple[int, int], EntryOut] = {}

    def add(key: tuple[int, int], host_id: int, at: datetime, sids: list[str], **rest: object) -> None:
        place = {"host_id": host_id, "host": names[host_id], "systems": systems.of(host_id, at, sids)}
        entries[key] = EntryOut.model_validate({"key": "{}-{}".format(*key), "at": at, **place, **rest})

    for event in found:
        facts: dict[str, object] = {"kind": "finding", "cause": event.cause, "event": events.shape(event)}
        facts["azure_changes"] = in_azure.of_event(event.finding.host_id, event)
        add((_EVENT, event.id), event.finding.host_id, event.at, event.detail["sids"], **facts)
    for snapshot in snapshots:
        changes = [Change(**change) for change in snapshot.changes if scope.concerns(change["sids"])]
        what: dict[str, object] = {"kind": snapshot.kind, "cause": snapshot.cause, "changes": changes}
        what["azure_changes"] = in_azure.at(snapshot.host_id, snapshot.at, snapshot.cause) if changes else []
        add((_SNAPSHOT, snapshot.id), snapshot.host_id, snapshot.at, sids_concerned(changes), **what)
    for row in retirements:
        add((_RETIREMENT, row.id), row.host_id, row.at, [], kind=row.kind, made_by=row.made_by, reason=row.reason)
    # Thinning may have taken a row since the keys were read.
    return [entries[key] for key in keys if key in entries]
