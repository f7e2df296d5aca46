"""Picks the successful writes out of the Activity Log's events. Nothing else of an event is kept."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from pydantic import AwareDatetime, TypeAdapter

from diskscape.core.sources.capture.text import printable
from diskscape.core.sources.parsing import Json, as_text, child

_WRITES = {
    name.lower(): name
    for name in (
        "Microsoft.Compute/virtualMachines/write",
        "Microsoft.Compute/virtualMachines/attachDetachDataDisks/action",
        "Microsoft.Compute/disks/write",
        "Microsoft.Compute/disks/delete",
        "Microsoft.Network/networkInterfaces/write",
    )
}
_LONGEST_TEXT = 256
_TIME: TypeAdapter[datetime] = TypeAdapter(AwareDatetime)


@dataclass(frozen=True)
class Operation:
    resource_id: str
    name: str
    correlation_id: str
    caller: str
    began: datetime
    ended: datetime | None
    """None while Azure has accepted it and not finished it."""


def operations(events: Iterable[Json]) -> list[Operation]:
    """Oldest first. One write has several events, and its success may be repeated minutes later."""
    grouped: dict[tuple[str, str, str], list[Json]] = defaultdict(list)
    for event in events:
        if name := _WRITES.get(_value(event, "operationName")):
            correlation_id = _text(event, "correlationId") or _text(event, "operationId")
            grouped[(as_text(event.get("resourceId")) or "").lower(), name, correlation_id.lower()].append(event)
    found = []
    for key, own in grouped.items():
        statuses = {_value(event, "status") for event in own}
        ended = min((_time(event) for event in own if _value(event, "status") == "succeeded"), default=None)
        if ended or ("accepted" in statuses and statuses.isdisjoint({"failed", "canceled"})):
            caller = next(filter(None, (_text(event, "caller") for event in sorted(own, key=_time))), "")
            found.append(Operation(*key, caller, min(map(_time, own)), ended))
    return sorted(found, key=lambda operation: operation.began)


def _value(event: Json, key: str) -> str:
    return _text(child(event, key), "value").lower()


def _text(event: Json, key: str) -> str:
    return printable((as_text(event.get(key)) or "")[:_LONGEST_TEXT])


def _time(event: Json) -> datetime:
    return _TIME.validate_python(event.get("eventTimestamp"))
