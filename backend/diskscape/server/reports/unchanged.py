"""Takes in an agent's report that cannot change a verdict, without judging it. Nearly all reports are of this kind."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import BigInteger, Executable, Text, bindparam, cast, exists, insert, null, select, update

from diskscape.core.capture import Capture
from diskscape.core.capture.fingerprint import fingerprint, verdict_key
from diskscape.core.capture.text import normalise
from diskscape.core.evidence import MachineIdentity, read_identity
from diskscape.core.parsers.common import Unreadable
from diskscape.core.parsers.df import Usage, parse_df
from diskscape.core.steady import Steady
from diskscape.server.db.azure import Vm
from diskscape.server.db.base import JsonObject, UtcDateTime
from diskscape.server.db.engine import as_one, upsert
from diskscape.server.db.hosts import AgentCredential, Host
from diskscape.server.db.judging import HostState, SpaceSample, space_figures
from diskscape.server.db.owed import OwedWork, Work
from diskscape.server.db.reports import Report
from diskscape.server.reports.body import ReportIn
from diskscape.server.runtime import Runtime


@dataclass(frozen=True)
class _Expected:
    key: str
    fingerprint: str
    identity: MachineIdentity
    steady: Steady


_EXPECTED = TypeAdapter(_Expected)
# Built once: making a statement costs more than running it.
_STATE = (
    select(
        *(HostState.host_id, HostState.report_id, HostState.reported_at, HostState.rejudge_at, HostState.expected),
        *(AgentCredential.dmi_uuid, AgentCredential.resource_id, Vm.observed_at),
    )
    .join(AgentCredential, AgentCredential.host_id == HostState.host_id)
    .join(Host, Host.id == HostState.host_id)
    .outerjoin(Vm, Vm.resource_id == Host.resource_id)
    .where(AgentCredential.secret_hash == bindparam("secret"), AgentCredential.revoked_at.is_(None))
    .where(~exists().where(OwedWork.kind == Work.JUDGE_HOST.value, OwedWork.key == cast(HostState.host_id, Text)))
    # Judging holds this row too. A report that meets it there takes the usual way.
    .with_for_update(of=HostState, key_share=True, skip_locked=True)
)


def expectation(report: Report, capture: Capture, steady: Steady) -> JsonObject:
    """What judging leaves behind, for the next reports to be held against."""
    key, kept = verdict_key(capture, report.hostname), report.fingerprint or fingerprint(capture)
    stored: JsonObject = _EXPECTED.dump_python(_Expected(key, kept, read_identity(capture), steady), mode="json")
    return stored


def take(runtime: Runtime, body: ReportIn, packed: bytes, secret_hash: str) -> int | None:
    """Returns the host's id, or None if nothing was stored and the report must be judged."""
    now, key = runtime.now(), verdict_key(Capture(body.files, body.errors), body.hostname)
    at = body.collected_by_server_clock(now)
    with runtime.engine.begin() as db:
        states = db.execute(_STATE, {"secret": secret_hash}).all()
        state = states[0] if len(states) == 1 else None
        if not (state and state.expected and state.expected["key"] == key):
            return None
        expected, usage = _EXPECTED.validate_python(state.expected), _usage(body)
        is_in_order = at >= state.reported_at and state.rejudge_at is not None and now < state.rejudge_at
        seen = expected.identity
        is_same_machine = seen.dmi_uuid in (None, state.dmi_uuid) and seen.resource_id in (None, state.resource_id)
        if not (is_in_order and is_same_machine and expected.steady.covers(usage, now)):
            return None
        report: JsonObject = {
            "uuid": str(body.report_id),
            "hostname": body.hostname,
            "agent_version": body.agent_version,
        }
        report |= {"host_id": state.host_id, "collected_at": at, "received_at": now, "judged_at": now}
        report_id = db.scalar(
            _new_report(db.dialect.name), report | {"fingerprint": expected.fingerprint, "body": packed}
        )
        if report_id is None:
            return None
        space = space_figures(usage[mount] for mount in expected.steady.least_available)
        values = {
            "host": state.host_id,
            "report": report_id,
            "superseded": state.report_id,
            "collected": at,
            "now": now,
        }
        values |= {"space": space, "new_day": at.date() != state.reported_at.date()}
        values["due"] = _next_judging(expected.steady, state.observed_at, runtime.settings.arm_lifetime, now)
        for statement in _consequences(db.dialect.name, bool(space)):
            db.execute(statement, values)
    host_id: int = state.host_id
    return host_id


def _usage(body: ReportIn) -> dict[str, Usage]:
    try:
        return {row.mount: row for row in parse_df(normalise(body.files.get("df.txt", ""))).records}
    except Unreadable:
        return {}


def _next_judging(steady: Steady, arm_read_at: datetime | None, arm_lifetime: timedelta, now: datetime) -> datetime:
    silent_at = now + timedelta(seconds=steady.patience_seconds)
    return min(silent_at, arm_read_at + arm_lifetime) if arm_read_at else silent_at


@cache
def _new_report(dialect: str) -> Executable:
    return upsert(dialect, Report).on_conflict_do_nothing().returning(Report.id)


@cache
def _consequences(dialect: str, has_space: bool) -> list[Executable]:
    host = bindparam("host", type_=BigInteger)
    at, now = bindparam("collected", type_=UtcDateTime), bindparam("now", type_=UtcDateTime)
    shown = {"report_id": bindparam("report"), "reported_at": at, "judged_at": now, "rejudge_at": bindparam("due")}
    sample = {"host_id": host, "at": at, "first_of_day": bindparam("new_day"), "bytes_by_mount": bindparam("space")}
    return as_one(
        dialect,
        update(HostState).where(HostState.host_id == host).values(shown),
        update(Host).where(Host.id == host).values(heard_at=now),
        update(Report).where(Report.id == bindparam("superseded"), ~Report.keep).values(body=null()),
        *[insert(SpaceSample).values(sample).inline()] * has_space,
    )
