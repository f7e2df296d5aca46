"""Who wrote to a VM or its disks when a change or a finding appeared, as pages and messages show it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import islice

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.grouping import grouped
from diskscape.server.db.activity import AzureChange, LookupState
from diskscape.server.db.judging import EventKind, Finding, FindingEvent

_KINDS = {"virtualMachines": "VM", "disks": "disk", "networkInterfaces": "network interface"}
_MOST_NAMED, _IDS_AT_ONCE = 3, 10_000


class Write(BaseModel):
    caller: str
    at: datetime
    operation: str
    correlation_id: str
    resource: str = Field(description="The name of the VM, disk or network interface")


class Writer(BaseModel):
    caller: str = Field(description="An address, or the id of an application. Empty if Azure names none")
    target: str = Field(description="What it wrote to, in words")
    writes: list[Write] = Field(description="Oldest first")


class ChangeWriters(BaseModel):
    """Who wrote between two readings of Azure. The Activity Log does not say what each of them changed."""

    id: int
    since: datetime
    until: datetime
    state: LookupState = Field(description="The state of the lookup. Writers may be missing unless it is `complete`")
    writers: list[Writer]
    event: EventKind | None = Field(None, description="What happened to the finding then")


def count_writers(change: AzureChange) -> int:
    return len({write["caller"].casefold() for write in change.writes})


class HostChanges:
    """Ties changes to the snapshots and the events of findings that showed them."""

    def __init__(self, db: Session, host_ids: Collection[int], since: datetime) -> None:
        self._by_host: dict[int, list[AzureChange]] = defaultdict(list)
        recent = (AzureChange.at >= since) | (AzureChange.shown_at >= since)
        for change in db.scalars(select(AzureChange).where(AzureChange.host_id.in_(host_ids), recent)):
            self._by_host[change.host_id].append(change)

    def at(self, host_id: int, at: datetime, cause: str | None, event: EventKind | None = None) -> list[ChangeWriters]:
        """A report may show a change before the next reading of Azure does."""
        return [
            _shape(change, event)
            for change in sorted(self._by_host[host_id], key=lambda change: change.id)
            if at == change.shown_at or (cause == "report" and change.since < at <= change.at)
        ]

    def of_event(self, host_id: int, event: FindingEvent) -> list[ChangeWriters]:
        """A finding that does not rest on Azure, such as a full volume, may only coincide with a change."""
        rests_on_azure = event.cause in ("report", "time") and event.detail.get("source")
        return self.at(host_id, event.at, event.cause, event.kind) if event.cause == "sweep" or rests_on_azure else []


def of_findings(db: Session, finding_ids: Iterable[int]) -> dict[int, list[ChangeWriters]]:
    """Oldest first."""
    found: dict[int, list[ChangeWriters]] = defaultdict(list)
    has_changes = select(AzureChange.id).where(AzureChange.host_id == Finding.host_id).exists()
    events = select(Finding.host_id, FindingEvent).join(Finding).where(has_changes).order_by(FindingEvent.id)
    remaining = iter(finding_ids)
    while ids := list(islice(remaining, _IDS_AT_ONCE)):
        if rows := db.execute(events.where(Finding.id.in_(ids))).all():
            changes = HostChanges(db, {host_id for host_id, _ in rows}, min(event.at for _, event in rows))
            for host_id, event in rows:
                known = {each.id for each in found[event.finding_id]}
                found[event.finding_id] += [each for each in changes.of_event(host_id, event) if each.id not in known]
    return found


def _shape(change: AzureChange, event: EventKind | None) -> ChangeWriters:
    by_caller = grouped(map(Write.model_validate, change.writes), lambda write: write.caller.casefold())
    writers = [Writer(caller=own[0].caller, target=_target(own), writes=own) for own in by_caller.values()]
    times = {"since": change.since, "until": change.until}
    return ChangeWriters(id=change.id, **times, state=change.state, writers=writers, event=event)


def _target(writes: Sequence[Write]) -> str:
    parts = []
    for key, kind in _KINDS.items():
        names = list(dict.fromkeys(write.resource for write in writes if write.operation.split("/")[1] == key))
        parts += [f"{len(names)} {kind}s"] if names[_MOST_NAMED:] else [f"the {kind} {name}" for name in names]
    return " and ".join(parts)
