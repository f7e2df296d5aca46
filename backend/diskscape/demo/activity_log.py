"""The stand-in's Activity Log, and the writers of the example landscape's changes."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from diskscape.core.sources.parsing import Json
from diskscape.server.db.activity import AzureChange
from diskscape.server.runtime import Runtime, wall_clock

PIPELINE, TEAM = "sap-deployment-pipeline@example.com", "cloud-operations@example.com"
_FILTER = re.compile(
    r"eventTimestamp ge '(.+?)' and eventTimestamp le '(.+?)' and (resourceUri|resourceGroupName) eq '(.+)'"
)
_TAKES = timedelta(seconds=12)


@dataclass
class ActivityLog:
    now: Callable[[], datetime] = wall_clock
    delay: timedelta = timedelta(0)
    """How long an event takes to appear. In Azure it is 3 to 20 minutes."""
    events: list[Json] = field(default_factory=list)

    def write(self, resource_id: str, caller: str, at: datetime, outcome: str = "Succeeded", name: str = "") -> None:
        """An operation that ends at `at`. Its events spell the resource's id differently, as Azure's do."""
        name = name or "/".join([*resource_id.split("/")[6:8], "write"])
        common = {"caller": caller, "correlationId": str(uuid.uuid4()), "operationName": {"value": name}}
        common |= {"category": {"value": "Administrative"}, "claims": {"ipaddr": "192.0.2.1"}}
        for status, time, spelt in (("Started", at - _TAKES, resource_id.upper()), (outcome, at, resource_id)):
            stamp = f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}0Z"
            self.events.append(common | {"status": {"value": status}, "eventTimestamp": stamp, "resourceId": spelt})

    def listing(self, _: str, query: dict[str, str], __: object) -> list[Json] | None:
        """Newest first."""
        if not (asked := _FILTER.fullmatch(query.get("$filter", ""))):
            return None
        start, end = datetime.fromisoformat(asked[1]), min(datetime.fromisoformat(asked[2]), self.now() - self.delay)

        def matches(event: Json) -> bool:
            resource_id = event["resourceId"].lower()
            scope = resource_id if asked[3] == "resourceUri" else resource_id.split("/")[4]
            return scope == asked[4].lower() and start <= datetime.fromisoformat(event["eventTimestamp"]) <= end

        return sorted(filter(matches, self.events), key=lambda event: event["eventTimestamp"], reverse=True)


def add_writers(runtime: Runtime, log: ActivityLog) -> None:
    """For the changes of the played history, which left out the sweeps in between. The server then looks them up."""
    with runtime.transaction() as db:
        for change in db.scalars(select(AzureChange)):
            change.since = change.at - runtime.settings.sweep_interval
            vm, *parts = change.resources
            log.write(vm, PIPELINE, change.at - timedelta(minutes=6))
            for part in parts if parts[1:] else ():
                log.write(part, TEAM, change.at - timedelta(minutes=11))
