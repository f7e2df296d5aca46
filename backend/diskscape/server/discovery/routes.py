"""Routes for coverage, for the VMs that send no reports, and for unattached disks."""

from typing import Annotated

from fastapi import APIRouter, Depends

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.discovery import schemas, service
from diskscape.server.web import Id, Page, Paging

router = APIRouter(tags=["coverage"])


@router.get("/coverage")
def list_coverage(caller: Viewer, paging: Paging) -> Page[schemas.SystemCoverageOut]:
    """The systems that most need an agent come first."""
    return service.list_coverage(caller, paging)


@router.get("/coverage/totals")
def get_coverage_totals(caller: Viewer) -> schemas.CoverageTotalsOut:
    return service.get_totals(caller)


@router.get("/coverage/vms")
def list_estate_vms(
    caller: Viewer, paging: Paging, filters: Annotated[schemas.VmFilter, Depends()]
) -> Page[schemas.EstateVmOut]:
    """The VMs that have neither an agent nor an import."""
    return service.list_vms(caller, paging, filters)


@router.post("/coverage/decisions")
def decide_on_vms(body: schemas.VmDecisionIn, caller: Operator) -> schemas.VmDecisionOut:
    """Ignoring a VM retires the host that was found for it. Adopting or resetting it restores that host."""
    return service.decide(caller, body)


@router.get("/coverage/unattached-disks")
def list_unattached_disks(caller: Viewer, paging: Paging) -> Page[schemas.UnattachedDiskOut]:
    """The largest come first."""
    return service.list_unattached_disks(caller, paging)


@router.get("/azure/vms-without-agent")
def list_vms_without_agent(caller: Viewer, paging: Paging, dismissed: bool = False) -> Page[schemas.VmOut]:
    """Linux VMs of the latest sweep that share a resource group with a host, and send no reports themselves."""
    return service.list_vms_without_agent(caller, paging, dismissed)


@router.patch("/azure/vms/{vm_id}", status_code=204)
def dismiss_vm(vm_id: Id, body: schemas.DismissalIn, caller: Operator) -> None:
    """Ignores one VM, or stops ignoring it."""
    service.dismiss_vm(caller, vm_id, body)
