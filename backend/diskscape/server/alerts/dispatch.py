"""Gives each reader a message with just the entries that concern them, as a reply to their earlier ones."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy.orm import Session

from diskscape.server.alerts import outbox
from diskscape.server.alerts.audience import Destination, Scope, by_address
from diskscape.server.alerts.notification import Entry, Notification
from diskscape.server.azure import writers
from diskscape.server.db.reach import widest
from diskscape.server.settings import Settings


@dataclass(eq=False)
class ScopedEntry:
    entry: Entry
    scopes: Sequence[Scope]
    thread: dict[str, str] = field(default_factory=dict)
    """The first Message-ID about it, by reader. Dispatching adds to it."""
    is_news: bool = True
    """If not, it goes only to those who have not been told of it yet."""
    landscape_ids: Collection[int] | None = None
    """Those that it tells of. None if it is about the whole installation."""

    def concerns(self, reader: Destination) -> bool:
        """Whoever was told of a fault is told what becomes of it, even if it no longer matches their choice."""
        if not reader.reaches(self.landscape_ids):
            return False
        if reader.key in self.thread and self.entry.state != "open":
            return self.is_news
        return reader.wants(self.scopes, self.entry.severity)


def add_writers(db: Session, items: Sequence[ScopedEntry]) -> None:
    """As far as they are known by now."""
    known = writers.of_findings(db, (item.entry.finding_id for item in items if item.entry.finding_id))
    for item in items:
        if changes := known.get(item.entry.finding_id or 0):
            # The first is where the finding began.
            item.entry = item.entry.model_copy(update={"azure_changes": changes[:1] + changes[1:][-2:]})


def dispatch(
    db: Session,
    settings: Settings,
    readers: Iterable[Destination],
    items: Sequence[ScopedEntry],
    write: Callable[[list[Entry]], Notification],
    now: datetime,
) -> None:
    add_writers(db, items)
    shares: dict[tuple[tuple[ScopedEntry, ...], tuple[str, ...]], list[Destination]] = defaultdict(list)
    for choices in by_address(readers):
        key = choices[0].key
        if theirs := tuple(item for item in items if any(map(item.concerns, choices))):
            earlier = tuple(dict.fromkeys(item.thread[key] for item in theirs if key in item.thread))
            shares[theirs, earlier].append(choices[0])
    for (theirs, earlier), sharing in shares.items():
        notification, about = write([item.entry for item in theirs]), widest(item.landscape_ids for item in theirs)
        message = outbox.post(db, settings, notification, sharing, now, earlier, about)
        for item in theirs:
            item.thread = {reader.key: message.message_id for reader in sharing} | item.thread
