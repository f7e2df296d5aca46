"""Takes in an agent's report that cannot change a verdict, without judging it. Nearly all reports are of this kind."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    BigInteger,
    Executable,
    Insert,
    Row,
    Text,
    Update,
    bindparam,
    cast,
    exists,
    false,
    insert,
    null,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from diskscape.core.capture import Capture
from diskscape.core.capture.fingerprint import fingerprint, verdict_key
from diskscape.core.capture.text import normalise
from diskscape.core.evidence import MachineIdentity, read_identity
from diskscape.core.parsers.common import Unreadable
from diskscape.core.parsers.df import Usage, parse_df
from diskscape.core.steady import Steady
from diskscape.server.db.azure import Vm
from diskscape.server.db.base import JsonObject, UtcDateTime
from diskscape.server.db.hosts import AgentCredential, Host
from diskscape.server.db.judging import HostState, SpaceSample, space_figures
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.db.reports import Report
from diskscape.server.reports.body import ReportIn
from diskscape.server.runtime import Runtime
from diskscape.server.settings import Settings


@dataclass(frozen=True)
class _Expected:
    key: str
    fingerprint: str
    identity: MachineIdentity
    steady: Steady


@dataclass(frozen=True)
class Arrival:
    body: ReportIn
    packed: bytes
    secret_hash: str
    key: str
    usage: dict[str, Usage]
    now: datetime


_EXPECTED = TypeAdapter(_Expected)
# Built once: making a statement costs more than running it.
_STATES = (
    select(
        *(HostState.host_id, HostState.report_id, HostState.reported_at, HostState.rejudge_at, HostState.expected),
        *(AgentCredential.secret_hash, AgentCredential.dmi_uuid, AgentCredential.resource_id, Vm.observed_at),
    )
    .join(AgentCredential, AgentCredential.host_id == HostState.host_id)
    .join(Host, Host.id == HostState.host_id)
    .outerjoin(Vm, Vm.resource_id == Host.resource_id)
    .where(AgentCredential.secret_hash.in_(bindparam("secrets")), AgentCredential.revoked_at.is_(None))
    .where(~exists().where(OwedWork.kind == Work.JUDGE_HOST.value, OwedWork.key == cast(HostState.host_id, Text)))
    # Judging holds this row too. A report that meets it there takes the usual way.
    .with_for_update(of=HostState, key_share=True, skip_locked=True)
)


def expectation(report: Report, capture: Capture, steady: Steady) -> JsonObject:
    """What judging leaves behind, for the next reports to be held against."""
    key, kept = verdict_key(capture, report.hostname), report.fingerprint or fingerprint(capture)
    stored: JsonObject = _EXPECTED.dump_python(_Expected(key, kept, read_identity(capture), steady), mode="json")
    return stored


def arrival(body: ReportIn, packed: bytes, secret_hash: str, now: datetime) -> Arrival:
    key = verdict_key(Capture(body.files, body.errors), body.hostname)
    return Arrival(body, packed, secret_hash, key, _usage(body), now)


def take(runtime: Runtime, arrivals: list[Arrival]) -> list[int | None]:
    """For each its host's id, or None if nothing was stored and the report must take the usual way."""
    try:
        with runtime.engine.begin() as db:
            states = defaultdict(list)
            for state in db.execute(_STATES, {"secrets": [each.secret_hash for each in arrivals]}):
                states[state.secret_hash].append(state)
            # A host's state serves once: its second report in a batch takes the usual way.
            rows = [_row(each, states.pop(each.secret_hash, []), runtime.settings) for each in arrivals]
            for has_space in (True, False):
                if alike := [row for row in rows if row and bool(row["space"]) == has_space]:
                    for statement in _storing(db.dialect.name, has_space):
                        db.execute(statement, alike)
    except IntegrityError:
        # One of them has a repeated id.
        return [None] * len(arrivals)
    return [row["host"] if row else None for row in rows]


def _row(arrival: Arrival, states: list[Row[*tuple[Any, ...]]], settings: Settings) -> JsonObject | None:
    """The parameters that store the report, if it is what its one host was expected to send."""
    state, body, now = states[0] if len(states) == 1 else None, arrival.body, arrival.now
    if not (state and state.expected and state.expected["key"] == arrival.key):
        return None
    expected, at = _EXPECTED.validate_python(state.expected), body.collected_by_server_clock(now)
    is_in_order = at >= state.reported_at and state.rejudge_at is not None and now < state.rejudge_at
    seen = expected.identity
    is_same_machine = seen.dmi_uuid in (None, state.dmi_uuid) and seen.resource_id in (None, state.resource_id)
    if not (is_in_order and is_same_machine and expected.steady.covers(arrival.usage, now)):
        return None
    return {
        "host": state.host_id,
        "report": str(body.report_id),
        "named": body.hostname,
        "agent": body.agent_version,
        "print": expected.fingerprint,
        "packed": arrival.packed,
        "superseded": state.report_id,
        "collected": at,
        "now": now,
        "space": space_figures(arrival.usage[mount] for mount in expected.steady.least_available),
        "new_day": at.date() != state.reported_at.date(),
        "due": _next_judging(expected.steady, state.observed_at, settings.arm_lifetime, now),
    }


def _usage(body: ReportIn) -> dict[str, Usage]:
    try:
        return {row.mount: row for row in parse_df(normalise(body.files.get("df.txt", ""))).records}
    except Unreadable:
        return {}


def _next_judging(steady: Steady, arm_read_at: datetime | None, arm_lifetime: timedelta, now: datetime) -> datetime:
    silent_at = now + timedelta(seconds=steady.patience_seconds)
    return min(silent_at, arm_read_at + arm_lifetime) if arm_read_at else silent_at


@cache
def _storing(dialect: str, has_space: bool) -> list[Executable]:
    """On PostgreSQL it is all one statement."""
    host, uuid = bindparam("host", type_=BigInteger), bindparam("report", type_=Text)
    at, now = bindparam("collected", type_=UtcDateTime), bindparam("now", type_=UtcDateTime)
    sender = {"host_id": host, "hostname": bindparam("named"), "agent_version": bindparam("agent")}
    evidence = {"uuid": uuid, "fingerprint": bindparam("print"), "body": bindparam("packed"), "keep": false()}
    report = insert(Report).values(**sender, **evidence, collected_at=at, received_at=now, judged_at=now).inline()
    is_one = dialect == "postgresql"
    its_id = select(report.returning(Report.id).cte()) if is_one else select(Report.id).where(Report.uuid == uuid)
    shown = {"report_id": its_id.scalar_subquery(), "reported_at": at, "judged_at": now, "rejudge_at": bindparam("due")}
    sample = {"host_id": host, "at": at, "first_of_day": bindparam("new_day"), "bytes_by_mount": bindparam("space")}
    show = update(HostState).where(HostState.host_id == host).values(shown)
    others: list[Insert | Update] = [
        update(Host).where(Host.id == host).values(heard_at=now),
        update(Report).where(Report.id == bindparam("superseded"), ~Report.keep).values(body=null()),
        *[insert(SpaceSample).values(sample).inline()] * has_space,
    ]
    return [show.add_cte(*(each.cte() for each in others))] if is_one else [report, show, *others]
