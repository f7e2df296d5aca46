"""Routes that show the landscape."""

from typing import Annotated

from fastapi import APIRouter, Depends

from diskscape.server.accounts.auth import Admin, Operator, Viewer
from diskscape.server.landscape import management_routes, schemas, service
from diskscape.server.reports.body import read_body
from diskscape.server.reports.routes import IMPORT_BODY, ImportBody
from diskscape.server.reports.schemas import ImportIn, ImportPreviewOut
from diskscape.server.web import Id, Line, Page, Paging

router = APIRouter(tags=["landscape"])
router.include_router(management_routes.router)


@router.get("/about")
def get_about(caller: Viewer) -> schemas.AboutOut:
    return service.about(caller)


@router.get("/landscape")
def get_landscape(caller: Viewer) -> schemas.LandscapeOut:
    return service.overview(caller)


@router.get("/judging-delay")
def get_judging_delay(caller: Viewer) -> schemas.JudgingDelayOut:
    """Whether statuses may be out of date because checks have stopped or are delayed. If not, both are null."""
    return service.judging_delay(caller)


@router.get("/systems")
def list_systems(
    caller: Viewer, paging: Paging, filters: Annotated[schemas.SystemFilter, Depends()]
) -> Page[schemas.SystemOut]:
    """Worst first. `q` searches SIDs, descriptions and host names."""
    return service.list_systems(caller, paging, filters)


@router.get("/systems/{system_id}")
def get_system(system_id: Id, caller: Viewer) -> schemas.SystemDetailOut:
    return service.get_system(caller, system_id)


@router.get("/findings")
def list_findings(
    caller: Viewer,
    paging: Paging,
    filters: Annotated[schemas.FindingFilter, Depends()],
    order: Annotated[schemas.FindingOrder, Depends()],
) -> Page[schemas.FindingOut]:
    """Open findings, worst first unless `sort` is given.

    Each word of `q` must be in the host's name or the mount, or be a SID. `new` keeps those that opened in the last
    seven days. `system` and `owner` take an id.
    """
    return service.list_findings(caller, paging, filters, order)


@router.get("/not-evaluated")
def list_not_evaluated(caller: Viewer, paging: Paging, q: Line | None = None) -> Page[schemas.HostNotEvaluatedOut]:
    """The hosts on which a rule lacked evidence, each with the reasons. `q` searches host names and SIDs."""
    return service.list_not_evaluated(caller, paging, q)


@router.get("/hosts")
def list_hosts(
    caller: Viewer, paging: Paging, filters: Annotated[schemas.HostFilter, Depends()]
) -> Page[schemas.HostOut]:
    """Worst first. `q` searches names and SIDs; `unassigned` keeps the hosts with no SID.

    Retired hosts are listed only with `retired`, and then no others are.
    """
    return service.list_hosts(caller, paging, filters)


@router.get("/hosts/{host_id}")
def get_host(host_id: Id, caller: Viewer) -> schemas.HostDetailOut:
    return service.get_host(caller, host_id)


@router.patch("/hosts/{host_id}")
def change_host(host_id: Id, body: schemas.HostChange, caller: Admin) -> schemas.HostDetailOut:
    """In another landscape, the host joins the systems of its SIDs there. Sign-offs stay with the systems it leaves."""
    return service.change_host(caller, host_id, body)


@router.post("/imports/preview", openapi_extra=IMPORT_BODY)
def preview_import(caller: Operator, data: ImportBody) -> ImportPreviewOut:
    """Says what an import would recognise, update and find. Stores nothing."""
    return service.preview_import(caller, read_body(ImportIn, data))


@router.get("/hosts/{host_id}/evidence")
def get_evidence(host_id: Id, caller: Viewer) -> schemas.EvidenceOut:
    """The raw files of the report that the host shows."""
    return service.evidence(caller, host_id)


@router.get("/hosts/{host_id}/snapshots")
def list_snapshots(host_id: Id, caller: Viewer, paging: Paging) -> Page[schemas.SnapshotOut]:
    """One for each configuration that the host has been through, newest first."""
    return service.list_snapshots(caller, host_id, paging)
