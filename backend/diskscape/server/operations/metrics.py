"""The metrics for Prometheus. No label names a host, so their number follows the SIDs, not the machines."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product
from typing import Any, get_args

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from diskscape import __version__
from diskscape.core.model.levels import Status
from diskscape.server.accounts.auth import Caller
from diskscape.server.alerts.health import trouble
from diskscape.server.azure.schedule import sweep_states
from diskscape.server.db.alerts import UNSENT, Channel, Delivery, Message
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding, FindingSystem, HostState, SystemState
from diskscape.server.db.owed import Work
from diskscape.server.db.policy import System
from diskscape.server.landscape.hosts import IN_SERVICE, STATUS
from diskscape.server.operations import stats
from diskscape.server.operations.heartbeat import heartbeat_age

_SEVERITIES = ("critical", "warning", "info")
_SYSTEM = "sid landscape environment"
_NO_SYSTEM = ("", "", "")


@dataclass(frozen=True)
class Metrics(Collector):
    caller: Caller

    def collect(self) -> Iterable[Metric]:
        now = self.caller.now
        with self.caller.reading() as db:
            return [*_systems(db, now), *_hosts(db, now), *_work(db, now), *_mail(db, now), *self._azure(db, now)]

    def _azure(self, db: Session, now: datetime) -> Iterator[Metric]:
        settings = self.caller.settings
        sweeps = sweep_states(db, settings)
        ages = {(each.id,): _age(each.last_success_at, now) for each in sweeps}
        yield _gauges("azure_sweep_age_seconds", "Since the last good sweep; +Inf before it.", "subscription", ages)
        failed = {(each.id,): bool(each.error) for each in sweeps}
        yield _gauges("azure_sweep_failed", "1 if the last sweep failed.", "subscription", failed)
        yield _gauge(
            "azure_stale_after_seconds",
            "When the data from Azure becomes too old to use.",
            _seconds(settings.arm_lifetime),
        )


def _systems(db: Session, now: datetime) -> Iterator[Metric]:
    query = select(
        *(System.sid, System.landscape, System.environment, SystemState.status, SystemState.oldest_report_at),
        *(SystemState.critical, SystemState.warning, SystemState.info, SystemState.waived),
    )
    systems = {tuple(row[:3]): row for row in db.execute(query.join(SystemState).order_by(System.id))}
    findings = {(*key, level): getattr(row, level) for key, row in systems.items() for level in _SEVERITIES}
    unassigned = select(Finding.severity, func.count()).where(Finding.closed_at.is_(None), ~Finding.waived)
    unassigned = unassigned.where(~exists().where(FindingSystem.finding_id == Finding.id)).group_by(Finding.severity)
    findings |= {(*_NO_SYSTEM, level): 0 for level in _SEVERITIES}
    findings |= {(*_NO_SYSTEM, level): number for level, number in db.execute(unassigned)}
    yield _gauges("findings", "Open findings that are not waived.", f"{_SYSTEM} severity", findings)
    waived = {key: row.waived for key, row in systems.items()}
    yield _gauges("waived_findings", "Open findings that are waived.", _SYSTEM, waived)
    statuses = {(*key, row.status): 1 for key, row in systems.items()}
    yield _gauges("system_status", "1 for the status that a system has.", f"{_SYSTEM} status", statuses)
    ages = {key: _age(row.oldest_report_at, now) for key, row in systems.items() if row.oldest_report_at}
    yield _gauges("report_age_seconds", "Age of the oldest report that a system's status is based on.", _SYSTEM, ages)


def _hosts(db: Session, now: datetime) -> Iterator[Metric]:
    statuses = select(STATUS.label("status")).select_from(Host).outerjoin(HostState).where(IN_SERVICE).subquery()
    hosts = {(status,): 0 for status in get_args(Status)}
    hosts |= {(status,): n for status, n in db.execute(select(statuses.c.status, func.count()).group_by("status"))}
    yield _gauges("hosts", "Hosts in service.", "status", hosts)
    agents = stats.agents(db, now)
    yield _gauge("agents", "Hosts in service that have an agent.", agents.enrolled)
    yield _gauge("silent_agents", "Agents that have missed three reports.", agents.silent)


def _work(db: Session, now: datetime) -> Iterator[Metric]:
    yield _gauges("build_info", "The version that answers.", "version", {(__version__,): 1})
    heartbeat = _seconds(heartbeat_age(db, now))
    yield _gauge("worker_pulse_age_seconds", "Since a worker noted beat's tick, as it does each minute.", heartbeat)
    backlog = stats.backlog(db, now)
    yield _gauges("backlog", "Pending work.", "kind", {(str(kind),): backlog.owed.get(kind, 0) for kind in Work})
    failing = {(str(kind),): backlog.failing.get(kind, 0) for kind in Work}
    yield _gauges("backlog_failing", "Pending work that has failed three times or more.", "kind", failing)
    yield _gauge(
        "backlog_age_seconds",
        "The longest time that a report has waited to be checked.",
        _seconds(backlog.longest_wait),
    )
    yield _gauge("unjudgeable_hosts", "Hosts whose check failed.", backlog.unjudgeable_hosts)


def _mail(db: Session, now: datetime) -> Iterator[Metric]:
    query = select(Delivery.channel, Delivery.state, func.count(), func.min(Message.created_at)).join(Message)
    unsent = db.execute(query.where(UNSENT).group_by(Delivery.channel, Delivery.state)).all()
    counts: dict[tuple[str, str], int] = dict.fromkeys(product(get_args(Channel), ("waiting", "refused")), 0)
    counts |= {(channel, state): number for channel, state, number, _ in unsent}
    yield _gauges("unsent_messages", "Deliveries that have not been made.", "channel state", counts)
    since = [oldest for *_, oldest in unsent] + ([stuck.since] if (stuck := trouble(db, now)) else [])
    yield _gauge(
        "unsent_age_seconds", "Age of the oldest alert that has not been sent.", _seconds(now - min([now, *since]))
    )


def _age(since: datetime | None, now: datetime) -> float:
    return _seconds(now - since if since else None)


def _seconds(age: timedelta | None) -> float:
    """What never happened is infinitely old, so that every threshold catches it."""
    return math.inf if age is None else round(age.total_seconds(), 3)


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"diskscape_{name}", about, value)


def _gauges(name: str, about: str, labels: str, values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(f"diskscape_{name}", about, labels=labels.split())
    for key, value in values.items():
        family.add_metric(key, value)
    return family
