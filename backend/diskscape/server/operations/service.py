"""Whether a running Diskscape is well. Apart from asking Redis, it goes by what the database has recorded."""

from dataclasses import asdict
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from diskscape import __version__
from diskscape.server.accounts.auth import Caller
from diskscape.server.alerts import audience
from diskscape.server.alerts.health import trouble
from diskscape.server.azure.schedule import sweep_states
from diskscape.server.db.migrate import UnknownRevision, known_revision
from diskscape.server.operations import stats
from diskscape.server.operations.checks import TITLES, Check, counted, overall, span
from diskscape.server.operations.data_folder import check_data_folder
from diskscape.server.operations.doctor import check_database, check_revision
from diskscape.server.operations.heartbeat import check_heartbeat, heartbeat_age
from diskscape.server.operations.probes import check_redis
from diskscape.server.operations.schemas import OwnStatusOut, PartOut
from diskscape.server.settings import Settings

_SLOW, _STUCK = timedelta(minutes=2), timedelta(minutes=15)


def status(caller: Caller) -> OwnStatusOut:
    checks = current_checks(caller)
    return OwnStatusOut(
        state=overall(checks.values()),
        version=__version__,
        checked_at=caller.now,
        checks=[PartOut(name=name, title=TITLES[name], **asdict(check)) for name, check in checks.items()],
    )


def current_checks(caller: Caller) -> dict[str, Check]:
    """Each part comes after those that it needs."""
    settings, now = caller.settings, caller.now
    dependencies = {"redis": check_redis(settings)} if settings.redis_url else {}
    if not settings.database_url:
        dependencies["data-folder"] = check_data_folder(settings)
    with caller.reading() as db:
        try:
            database = check_revision(db.connection(), known_revision(db.connection()))
        except UnknownRevision:
            cure = "Upgrade and restart every server, worker and beat that uses it."
            return {"database": Check("failed", "A newer Diskscape has migrated the database.", cure)}
        return {
            # A connection from the pool may be older than a setting that makes every new one read-only.
            "database": check_database(settings) if settings.database_url else database,
            **dependencies,
            "worker": check_heartbeat(heartbeat_age(db, now), settings),
            "backlog": _backlog(stats.backlog(db, now)),
            "agents": _agents(stats.agents(db, now), now),
            "azure": _azure(db, settings, now),
            "alerts": _alerts(db, settings, now),
        }


def _backlog(backlog: stats.Backlog) -> Check:
    jobs = counted(sum(backlog.owed.values()), "job")
    if backlog.longest_wait > _SLOW:
        detail = (
            f"A report has waited {span(backlog.longest_wait)} to be checked, so pages show older data. Pending: "
            f"{jobs}."
        )
        cure = "If the worker is running and this keeps growing, read its log, or start another worker."
        return Check("failed" if backlog.longest_wait > _STUCK else "warning", detail, cure)
    if backlog.failing:
        detail = f"Work keeps failing, and is tried again: {', '.join(sorted(backlog.failing))}."
        return Check("warning", detail, "The worker's log has the cause.")
    if backlog.unjudgeable_hosts:
        detail = f"{counted(backlog.unjudgeable_hosts, 'host')} could not be checked. The reports are kept."
        return Check("warning", detail, "The worker's log has the cause. They are tried again every 15 minutes.")
    return Check("ok", f"{jobs} pending, and no report is overdue." if backlog.owed else "Nothing is waiting.")


def _agents(agents: stats.Agents, now: datetime) -> Check:
    if agents.last_heard_at is None:
        return Check("off", "No agent is enrolled.", "Add a host to monitor it.")
    latest = f"The latest contact was {span(now - agents.last_heard_at)} ago."
    cure = "Run `diskscape-agent doctor` on a silent host, or retire it if it is gone."
    if agents.silent == agents.enrolled > 1:
        common = "Check what they have in common: the public address, its certificate, a proxy or a firewall."
        return Check("failed", f"All {agents.enrolled:,} agents are silent. {latest}", f"{common} {cure}")
    if agents.silent:
        return Check("warning", f"Silent: {agents.silent:,} of {counted(agents.enrolled, 'agent')}.", cure)
    return Check("ok", f"{counted(agents.enrolled, 'agent')}, none silent. {latest}")


def _azure(db: Session, settings: Settings, now: datetime) -> Check:
    if not (sweeps := sweep_states(db, settings)):
        return Check(
            "off",
            "Cache settings come from the VMs' own metadata, which can be out of date.",
            "Give Diskscape read access.",
        )
    everything = counted(len(sweeps), "subscription")
    old = [each for each in sweeps if each.last_success_at and now - each.last_success_at >= settings.arm_lifetime]
    failed = [each for each in sweeps if each.error]
    if unread := old + [each for each in failed if not each.last_success_at]:
        detail = f"There is no current data from {len(unread)} of {everything}, so the VMs' own metadata is used there."
        return Check("failed", detail, unread[0].error or "Check that the worker runs, with the same Azure settings.")
    if failed:
        return Check("warning", f"The last sweep of {len(failed)} of {everything} failed.", failed[0].error)
    read_at = [each.last_success_at for each in sweeps if each.last_success_at]
    if len(read_at) < len(sweeps):
        cure = "If this lasts, check that the worker runs, with the same Azure settings."
        return Check("warning", f"Not read yet: {len(sweeps) - len(read_at)} of {everything}.", cure)
    if partly := [each for each in sweeps if each.warnings]:
        return Check("warning", f"Read only in part: {len(partly)} of {everything}.", partly[0].warnings[0])
    return Check("ok", f"{everything} read within the last {span(now - min(read_at))}.")


def _alerts(db: Session, settings: Settings, now: datetime) -> Check:
    if stuck := trouble(db, now):
        detail = f"{counted(stuck.unsent, 'message')} undelivered for {span(now - stuck.since)}. {stuck.reason}"
        dismiss = " Retry or dismiss those that were refused." if stuck.any_refused else ""
        return Check("failed", detail, f"Waiting messages are sent automatically once the cause is fixed.{dismiss}")
    channels = audience.channels(db, settings)
    if "mail" in channels and not settings.smtp_url:
        who = "Only webhooks are" if "webhook" in channels else "Nobody is"
        detail = f"{who} told of a new problem: no mail server is set."
        return Check("warning", detail, "Mail recipients need DISKSCAPE_SMTP_URL. Set it, and restart Diskscape.")
    if not channels:
        needed = "" if settings.smtp_url else " Mail also needs DISKSCAPE_SMTP_URL."
        return Check("off", "Nobody is told of a new problem.", f"Add a recipient, or set DISKSCAPE_ALERT_TO.{needed}")
    return Check("ok", "No message is overdue.")
