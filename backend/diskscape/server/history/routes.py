"""Routes for timelines, earlier states, trends, comparisons, the history of a finding, and retirement."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.history import schemas, service
from diskscape.server.landscape.schemas import OwnerOut
from diskscape.server.web import Id, OptionalId, Page, Paging

router = APIRouter(tags=["history"])

Days = Annotated[int, Query(ge=1, le=36500)]
Scope = Annotated[schemas.ScopeIn, Depends()]


@router.get("/history")
def list_history(
    caller: Viewer, paging: Paging, scope: Scope, filters: Annotated[schemas.TimelineFilter, Depends()]
) -> Page[schemas.EntryOut]:
    """The timeline of a host, a system or the landscape, newest first.

    `q` searches host names and SIDs, and `info` adds the findings of that severity.
    """
    return service.list_history(caller, paging, scope, filters)


@router.get("/history/topology")
def get_past_topology(caller: Viewer, at: schemas.Time, scope: Scope) -> list[schemas.PastHostOut]:
    """A host, or the hosts that a system had, as they were at that time."""
    return service.hosts_at(caller, scope, at)


@router.get("/history/difference")
def get_difference(
    caller: Viewer, scope: Scope, since: schemas.Time, until: schemas.Time | None = None
) -> list[schemas.DifferenceOut]:
    """What differs between two times on a host, or on each host of a system. Without `until`, it is now."""
    return service.difference(caller, scope, since, until)


@router.get("/history/open-findings")
def count_open_findings(caller: Viewer, scope: Scope, days: Days = 90) -> list[schemas.OpenCountOut]:
    """How many findings were open on a host, a system or the landscape, at even steps up to now."""
    return service.count_open_findings(caller, scope, days)


@router.get("/hosts/{host_id}/space")
def get_space(host_id: Id, caller: Viewer, days: Days = 90) -> list[schemas.VolumeSpaceOut]:
    """Used space of each volume, in bytes, and when it will be full."""
    return service.get_space(caller, host_id, days)


@router.get("/systems/{system_id}/comparison")
def get_comparison(
    system_id: Id, caller: Viewer, other_id: OptionalId = None, tier: schemas.Tier | None = None
) -> schemas.ComparisonOut:
    """The system's hosts side by side, and those of the system `other_id` beside them."""
    return service.comparison(caller, system_id, other_id, tier)


@router.get("/findings/{finding_id}")
def get_finding(finding_id: Id, caller: Viewer) -> schemas.StoryOut:
    """An open or closed finding, with its events, comments and other occurrences."""
    return service.get_finding(caller, finding_id)


@router.get("/finding-owners")
def list_possible_owners(caller: Viewer) -> list[OwnerOut]:
    """The users to whom a finding can be assigned."""
    return service.possible_owners(caller)


@router.post("/hosts/{host_id}/retire", status_code=204)
def retire_host(host_id: Id, caller: Operator, body: schemas.RetirementIn | None = None) -> None:
    """Takes the host out of its systems and withdraws its findings. Its history stays."""
    service.set_retired(caller, host_id, retired=True, reason=body.reason if body else "")


@router.post("/hosts/{host_id}/restore", status_code=204)
def restore_host(host_id: Id, caller: Operator) -> None:
    service.set_retired(caller, host_id, retired=False)
