"""Decides when each subscription is swept."""

from datetime import datetime, timedelta

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from diskscape.server.azure import facts, shares
from diskscape.server.db.audit import fields
from diskscape.server.db.azure import Share, ShareListing, Subscription, Vm
from diskscape.server.db.engine import upsert
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import Work, is_owed, owe, owe_judging
from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION, PolicyVersion
from diskscape.server.db.reach import reach_of
from diskscape.server.settings import Settings

# The machines that run Diskscape may differ by so much.
_SKEW = timedelta(minutes=2)


def sweep_states(db: Session, settings: Settings) -> list[Subscription]:
    """One for each configured subscription, also before its first sweep."""
    rows = {row.id: row for row in db.scalars(select(Subscription))}
    if reach_of(db) is not None:
        return [_for_limited(rows[each]) for each in settings.azure_subscriptions if each in rows]
    return [rows.get(each) or Subscription(id=each) for each in settings.azure_subscriptions]


def _for_limited(row: Subscription) -> Subscription:
    """Its number of VMs and its warnings may be about other landscapes."""
    times = fields(row, "next_sweep_at", "throttled_until", "last_attempt_at", "last_success_at", "refused")
    warnings = ["It was read only in part. Users with access to all landscapes can see why."] if row.warnings else []
    return Subscription(id=row.id, error=row.error, warnings=warnings, **times)


def subscriptions(db: Session, settings: Settings, now: datetime) -> list[Subscription]:
    """The configured ones, each with its row."""
    configured = select(Subscription).where(Subscription.id.in_(settings.azure_subscriptions)).order_by(Subscription.id)
    for missing in sorted(set(settings.azure_subscriptions) - {row.id for row in db.scalars(configured)}):
        db.execute(upsert(db, Subscription).values(id=missing, next_sweep_at=now).on_conflict_do_nothing())
    return list(db.scalars(configured))


def owe_due_sweeps(db: Session, settings: Settings, now: datetime) -> None:
    shares.owe_judging_for_stale(db, settings, now)
    facts.owe_judging_for_stale(db, settings, now)
    for subscription in subscriptions(db, settings, now):
        if subscription.last_attempt_at and subscription.last_attempt_at > now + _SKEW:
            _redate(db, subscription, now - settings.sweep_interval, now)
        if subscription.next_sweep_at <= now and not is_owed(db, Work.SWEEP_SUBSCRIPTION, subscription.id):
            owe(db, Work.SWEEP_SUBSCRIPTION, subscription.id, now)
    _owe_discovery_for_policy(db, settings, now)


def _owe_discovery_for_policy(db: Session, settings: Settings, now: datetime) -> None:
    """A new policy may name other tags."""
    in_force = select(func.coalesce(func.max(PolicyVersion.version), BUILT_IN_POLICY_VERSION)).scalar_subquery()
    outdated = select(Subscription.id).where(Subscription.policy_version != in_force)
    for each in db.scalars(outdated.where(Subscription.id.in_(settings.azure_subscriptions))).all():
        if not is_owed(db, Work.DISCOVER, each):
            owe(db, Work.DISCOVER, each, now)


def _redate(db: Session, subscription: Subscription, at: datetime, now: datetime) -> None:
    """The clock was set back. Readings from the future would outrank every new one, and never go stale."""
    for dated in (Vm.observed_at, Vm.since, Share.observed_at, ShareListing.read_at):
        table = dated.class_
        db.execute(update(table).where(table.subscription_id == subscription.id, dated > now).values({dated: at}))
    subscription.last_attempt_at, subscription.next_sweep_at, subscription.throttled_until = at, now, None
    subscription.last_success_at = subscription.last_success_at and min(subscription.last_success_at, at)
    hosts = select(Host.id).where(Host.is_in_subscription(subscription.id))
    owe_judging(db, db.scalars(hosts).all(), now)


def owe_all_sweeps(db: Session, settings: Settings, now: datetime) -> None:
    for subscription in subscriptions(db, settings, now):
        owe(db, Work.SWEEP_SUBSCRIPTION, subscription.id, now)
