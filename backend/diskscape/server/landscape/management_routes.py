"""Routes that list, create, rename and merge landscapes."""

from typing import Annotated

from fastapi import APIRouter, Query

from diskscape.server.accounts.auth import AdminOfAll, Viewer
from diskscape.server.landscape import management
from diskscape.server.landscape.management_schemas import LandscapeNameIn, MergeIn, MergeOut, NamedLandscapeOut
from diskscape.server.web import LARGEST_ID, Id, Page, Paging

router = APIRouter(prefix="/landscapes")


@router.get("")
def list_landscapes(caller: Viewer, paging: Paging) -> Page[NamedLandscapeOut]:
    return management.list_landscapes(caller, paging)


@router.post("", status_code=201)
def create_landscape(body: LandscapeNameIn, caller: AdminOfAll) -> NamedLandscapeOut:
    return management.create(caller, body.name)


@router.patch("/{landscape_id}")
def rename_landscape(landscape_id: Id, body: LandscapeNameIn, caller: AdminOfAll) -> NamedLandscapeOut:
    """The policy, roles, recipients and sign-offs follow. The former name still finds the landscape."""
    return management.rename(caller, landscape_id, body.name)


@router.get("/{landscape_id}/merge")
def preview_merge(
    landscape_id: Id, into_id: Annotated[int, Query(ge=1, le=LARGEST_ID)], caller: AdminOfAll
) -> MergeOut:
    """What merging it into another landscape would do, and whose access would widen. Changes nothing."""
    return management.preview_merge(caller, landscape_id, into_id)


@router.post("/{landscape_id}/merge")
def merge_landscape(landscape_id: Id, body: MergeIn, caller: AdminOfAll) -> MergeOut:
    """Cannot be undone."""
    return management.merge(caller, landscape_id, body)
