"""Who is notified of what: the addresses in the settings, and the recipients that administrators add."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.levels import SEVERITY_RANK, Environment, Severity
from diskscape.server.db.alerts import Channel, Recipient
from diskscape.server.db.judging import SystemState
from diskscape.server.db.policy import System
from diskscape.server.db.reach import everywhere, is_within, narrowest, reach_of
from diskscape.server.settings import Settings

Scope = tuple[str | None, Environment]
"""A SID and its environment."""
NO_SID: Scope = (None, "production")


@dataclass(frozen=True)
class Destination:
    """One address may be several readers, each with its own choice. It still gets a message once."""

    channel: Channel
    key: str
    name: str
    reminder: bool
    digest: bool
    sids: Sequence[str] = ()
    environments: Sequence[Environment] = ()
    least_severity: Severity = "warning"
    landscape_ids: Sequence[int] | None = None

    def reaches(self, landscape_ids: Collection[int] | None) -> bool:
        return is_within(landscape_ids, self.landscape_ids)

    def follows(self, scopes: Iterable[Scope]) -> bool:
        return any(
            (not self.sids or sid in self.sids) and (not self.environments or environment in self.environments)
            for sid, environment in scopes
        )

    def wants(self, scopes: Iterable[Scope], severity: Severity) -> bool:
        return SEVERITY_RANK[severity] >= SEVERITY_RANK[self.least_severity] and self.follows(scopes)


def destination_of(row: Recipient) -> Destination:
    choice = (row.reminder, row.digest, row.sids, row.environments, row.least_severity, row.landscape_ids)
    if row.kind == "mail":
        return Destination("mail", row.name.lower(), row.name, *choice)
    return Destination("webhook", str(row.id), row.name, *choice)


def everyone(db: Session, settings: Settings) -> list[Destination]:
    choice = (settings.alert_reminder, settings.alert_digest)
    from_settings = [Destination("mail", address.lower(), address, *choice) for address in settings.alert_to]
    added = db.scalars(select(Recipient).where(Recipient.alerts).order_by(Recipient.id))
    return from_settings + [destination_of(row) for row in added]


def channels(db: Session, settings: Settings) -> set[Channel]:
    """Those by which the caller's alerts leave, also to recipients whom the caller does not see."""
    reach = reach_of(db)
    with everywhere(db):
        return {each.channel for each in everyone(db, settings) if narrowest(each.landscape_ids, reach) != frozenset()}


def known_scopes(db: Session) -> dict[int, list[Scope]]:
    """Those of the systems that have a host, by landscape."""
    scopes: dict[int, list[Scope]] = {}
    for system in db.scalars(select(System).join(SystemState)):
        scopes.setdefault(system.landscape_id, []).append((system.sid, system.environment))
    return scopes


def unmatched(reader: Destination, by_landscape: dict[int, list[Scope]]) -> str | None:
    """Only a warning, because a recipient may be added before the hosts of its SID report."""
    scopes = [scope for key, each in by_landscape.items() if reader.reaches([key]) for scope in each]
    known, followed = {sid for sid, _ in scopes}, {scope[0] for scope in scopes if reader.follows([scope])}
    sentences = []
    if unknown := [sid for sid in reader.sids if sid not in known]:
        sentences.append(f"Unknown SID: no system {' or '.join(unknown)} exists yet. Check the spelling.")
    if elsewhere := [sid for sid in reader.sids if sid in known - followed]:
        sentences.append(f"No system {' or '.join(elsewhere)} is in the chosen environments.")
    return " ".join(sentences) or None


def by_address(readers: Iterable[Destination]) -> list[list[Destination]]:
    grouped: dict[str, list[Destination]] = {}
    for reader in readers:
        grouped.setdefault(reader.key, []).append(reader)
    return list(grouped.values())
