"""Judges a host: its reports in order, one transaction each, under the host's lock."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape import __version__
from diskscape.core.evaluate import Judgement, evaluate_varying
from diskscape.core.rules import catalogue
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.fingerprint import fingerprint
from diskscape.core.sources.capture.outputs import BENCHMARK_INDEX
from diskscape.server.benchmarks import intake
from diskscape.server.db.activity import note_shown
from diskscape.server.db.engine import lock
from diskscape.server.db.history import HostEvent
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Cause, HostState
from diskscape.server.db.outage import is_outage
from diskscape.server.db.owed import OwedWork, Work, owe_judging
from diskscape.server.db.reports import Report
from diskscape.server.judging import recording, unreported
from diskscape.server.judging.digest import digests_of_shares
from diskscape.server.judging.findings import Occasion
from diskscape.server.judging.inputs import StoredHost, rule_input
from diskscape.server.reports import clock, store
from diskscape.server.runtime import Job, Runtime

log = logging.getLogger(__name__)

_MOST_ATTEMPTS = 10


def judged_by() -> str:
    return f"{__version__}+{sum(rule.version for rule in catalogue().values())}"


def judge_host(runtime: Runtime, job: Job) -> None:
    has_more = True
    while has_more:
        job.renew_lease()
        try:
            with runtime.transaction() as db:
                has_more = _judge_next(db, runtime, job)
        except Exception as error:
            if is_outage(error) and not _keeps_failing(runtime, job):
                raise
            # A bug must cost neither the report nor those behind it, and must never leave the host green.
            log.exception("checking host %s failed", job.key)
            with runtime.transaction() as db:
                has_more = _judge_next(db, runtime, job, error)


def _keeps_failing(runtime: Runtime, job: Job) -> bool:
    """Failures are counted only while the database answers, so this many are no outage, whatever they look like."""
    with runtime.reading() as db:
        owed = db.get(OwedWork, (Work.JUDGE_HOST, job.key))
        return owed is not None and owed.failures >= _MOST_ATTEMPTS


def owe_due_judging(db: Session, now: datetime) -> None:
    due = select(HostState).where(HostState.rejudge_at <= now).with_for_update(skip_locked=True)
    states = db.scalars(due).all()
    for state in states:
        state.rejudge_at = None
    owe_judging(db, (state.host_id for state in states), now)
    unreported.owe_due(db, now)
    clock.owe_judging_after_set_back(db, now)


def owe_judging_after_upgrade(db: Session, now: datetime) -> None:
    """A new parser or rule applies to the stored evidence, with no new report."""
    owe_judging(db, db.scalars(select(HostState.host_id).where(HostState.judged_by != judged_by())).all(), now)


def _judge_next(db: Session, runtime: Runtime, job: Job, failure: Exception | None = None) -> bool:
    """Returns whether a report is still waiting. After a `failure`, it takes the report in and judges nothing."""
    lock(db, f"host:{job.key}")
    stored = StoredHost.load(db, int(job.key))
    host, state, shown, now = stored.host, stored.state, stored.shown, runtime.now()
    own_cause = _cause_of_its_own(stored) if shown or (stored.overrides.sign and state.policy_digest) else None
    # A change of policy is judged on the old report, so that what it closes is told apart from what a new one cures.
    arrived = None if own_cause and not state.error else stored.waiting
    received = None
    if arrived and failure:
        # Taking it in may be what failed.
        with suppress(Exception), db.begin_nested():
            _take_in(db, runtime, host, arrived, shown)
        arrived.judged_at, arrived.keep = now, True
    elif arrived:
        received = _take_in(db, runtime, host, arrived, shown)
    if received and BENCHMARK_INDEX in received.files:
        stored = replace(stored, has_benchmarks=True)
    is_new = arrived is not None and (shown is None or arrived.collected_at >= shown.collected_at)
    if report := arrived if is_new else shown:
        if host.retired_at and is_new and report.collected_at > host.retired_at:
            db.add(HostEvent(host_id=host.id, kind="restored", at=now))
            host.retired_at = None
        host.name, report.keep = report.hostname, report.keep or bool(failure)
        if stored.overrides.sign:
            stored = replace(stored, overrides=replace(stored.overrides, sign=None))
    elif stored.overrides.sign is None and not (host.retired_at and stored.members):
        unreported.judge(db, stored, now)
        return False
    if failure:
        recording.mark_failed(db, state, f"the check failed ({type(failure).__name__}); see the server's log", now)
    elif host.retired_at:
        recording.retire(db, stored, now)
    else:
        capture = received if received and is_new else store.capture_of(report) if report else Capture({})
        varying = evaluate_varying(rule_input(db, runtime, stored, report, capture))
        # Whatever else owes judging, such as a waiver or another node, may change what no digest shows.
        is_routine = is_new and job.times_owed == 1 and own_cause is None
        occasion = _occasion(varying, stored, own_cause, is_new)
        if (arm := varying.host.arm) and state.arm_since not in (None, arm.since):
            note_shown(db, host.id, arm.since, occasion.at)
        recording.record(db, runtime.settings, stored, report, varying, occasion, is_routine)
    if report:
        state.report_id, state.reported_at = report.id, report.collected_at
    state.judged_at, state.judged_by = now, judged_by()
    db.add(state)
    if arrived and shown:
        store.thin(db, shown if is_new else arrived, now)
    return stored.more_waiting if arrived else stored.waiting is not None


def _take_in(db: Session, runtime: Runtime, host: Host, arrived: Report, shown: Report | None) -> Capture:
    """It may move the report's date back: an imported archive is dated by its benchmark."""
    capture = store.capture_of(arrived)
    has_untaken_runs = not intake.take_from_report(db, runtime, host, arrived, capture)
    arrived.judged_at, arrived.fingerprint = runtime.now(), fingerprint(capture)
    arrived.keep = has_untaken_runs or shown is None or arrived.fingerprint != shown.fingerprint
    return capture


def _cause_of_its_own(stored: StoredHost) -> Cause | None:
    """A reason to judge again that lies with Diskscape or its users, not with the host."""
    if stored.state.policy_digest not in (None, stored.overrides.digest(stored.members)):
        return "policy"
    if stored.state.has_confirmation:
        return "operator"
    return "upgrade" if stored.state.judged_by != judged_by() else None


def _occasion(judgement: Judgement, stored: StoredHost, own_cause: Cause | None, is_new: bool) -> Occasion:
    host, state, now = judgement.host, stored.state, judgement.inputs.now
    at, cause = now, own_cause or "time"
    known_until = [state.arm_since, host.reported_at if is_new or stored.shown else None]
    if not any(known_until):
        cause = "discovery"
    elif own_cause is None and host.arm and all(host.arm.since > each for each in known_until if each):
        at, cause = host.arm.since, "sweep"
    elif is_new and own_cause != "policy":
        at, cause = host.reported_at, "report"
    elif own_cause is None and digests_of_shares(host).difference(state.shares_seen or ()):
        # What the rules of an upgrade find on shares has to wait for the first sweep that lists them.
        cause = "upgrade" if state.shares_seen is None else "sweep"
    if cause != "discovery" and (not state.policy_digest or (is_new and stored.shown is None)):
        cause = "first report"
    return Occasion(at, now, cause, stored.overrides.policy_version, is_new)
