"""The routes behind the search box and the guide to the first steps."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import StringConstraints

from diskscape.server.accounts.auth import Viewer
from diskscape.server.search import service
from diskscape.server.search.schemas import FirstStepsOut, SearchOut
from diskscape.server.web import OneLine

router = APIRouter(tags=["search"])

# Long enough for a resource id.
Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000), OneLine]


@router.get("/search")
def search(q: Words, caller: Viewer) -> SearchOut:
    """Up to six each of systems, hosts, VMs, mounts and disks. A host's name or SID among the words narrows it.

    A mount is also found by its role or volume group, and a host, disk or share by its resource id.
    """
    return service.search(caller, q)


@router.get("/first-steps")
def get_first_steps(caller: Viewer) -> FirstStepsOut:
    return service.first_steps(caller)
