"""Keeps a limited caller from adding, or taking over, a machine that is a host in another landscape."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.model.azure import vm_ids_for
from diskscape.core.sources.evidence import MachineIdentity
from diskscape.server.db.azure import VM_ID, Vm, short_name
from diskscape.server.db.hosts import Host
from diskscape.server.db.reach import everywhere, reach_of
from diskscape.server.errors import Conflict

REFUSAL = "This machine cannot be added to your landscapes. Ask an administrator who has all landscapes."


def refuse(db: Session, hostname: str | None, identity: MachineIdentity) -> None:
    """The caller does not see that host, so they would otherwise make it a second time."""
    if (reach := reach_of(db)) is None:
        return
    landscapes, resource_id = select(Host.landscape_id), identity.resource_id
    with_vm = landscapes.outerjoin(Vm, Vm.resource_id == Host.resource_id)
    with everywhere(db):
        found = db.scalars(landscapes.where(Host.resource_id == resource_id)).all() if resource_id else ()
        if not resource_id and (uuid := identity.dmi_uuid):
            is_it = (Host.dmi_uuid == uuid) | VM_ID.in_(vm_ids_for(uuid))
            found = db.scalars(with_vm.where(is_it)).all()
        if hostname and not found:
            of_its_vm = (Host.origin == "azure") & (Vm.host_name == short_name(hostname))
            namesakes = with_vm.where((func.lower(Host.name) == func.lower(hostname)) | of_its_vm)
            found = db.scalars(namesakes.where(Host.resource_id.is_(None)) if resource_id else namesakes).all()
    if found and reach.isdisjoint(found):
        raise Conflict(REFUSAL)
