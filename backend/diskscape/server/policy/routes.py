"""Routes for the rule catalogue, the policy, corrections and the settings of a system."""

from fastapi import APIRouter, Response

from diskscape.core.views.rule_pages import RulePage, rule_pages
from diskscape.server.accounts.auth import AdminOfAll, Operator, Viewer
from diskscape.server.policy import schemas, service
from diskscape.server.web import Id, Page, Paging

router = APIRouter(tags=["policy"])


@router.put("/hosts/{host_id}/corrections")
def save_correction(host_id: Id, body: schemas.CorrectionIn, caller: Operator) -> schemas.CorrectionOut:
    """Corrects one mount or ASM disk group.

    With no mount, it gives a SID to the host and to its database volumes that have none.
    """
    return service.save_correction(caller, host_id, body)


@router.delete("/corrections/{correction_id}", status_code=204)
def remove_correction(correction_id: Id, caller: Operator) -> None:
    service.remove_correction(caller, correction_id)


@router.put("/hosts/{host_id}/declarations")
def save_declaration(host_id: Id, body: schemas.DeclarationIn, caller: Operator) -> schemas.DeclarationOut:
    """Declares the kind and the speed of storage that Diskscape cannot know, such as another NFS server or iSCSI."""
    return service.save_declaration(caller, host_id, body)


@router.delete("/declarations/{declaration_id}", status_code=204)
def remove_declaration(declaration_id: Id, caller: Operator) -> None:
    service.remove_declaration(caller, declaration_id)


@router.patch("/systems/{system_id}", status_code=204)
def update_system(system_id: Id, body: schemas.SystemChange, caller: Operator) -> None:
    service.update_system(caller, system_id, body)


@router.get("/rules")
def list_rules(caller: Viewer) -> Page[RulePage]:
    pages = list(rule_pages().values())
    return Page(items=pages, total=len(pages))


@router.get("/policy")
def get_policy(caller: Viewer) -> schemas.PolicyOut:
    return service.get_policy(caller)


@router.put("/policy")
def save_policy(body: schemas.PolicySaveIn, caller: AdminOfAll) -> schemas.PolicyOut:
    """Saves a new version, and has every host checked again."""
    return service.save_policy(caller, body)


@router.get("/policy.toml", response_class=Response)
def export_policy(caller: Viewer) -> Response:
    return service.export_policy(caller)


@router.get("/policy/versions")
def list_policy_versions(caller: Viewer, paging: Paging) -> Page[schemas.PolicyVersionOut]:
    """Newest first."""
    return service.list_versions(caller, paging)


@router.get("/policy/choices")
def get_policy_choices(caller: Viewer) -> schemas.PolicyChoicesOut:
    """What an editor of the policy can offer."""
    return service.choices(caller)
