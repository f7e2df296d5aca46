"""The routes behind the search box and the guide to the first steps."""

from fastapi import APIRouter

from diskscape.server.accounts.auth import Viewer
from diskscape.server.search import first_steps, hits
from diskscape.server.web import Line, Server

router = APIRouter(tags=["search"])


@router.get("/search")
def search(q: Line, _: Viewer, server: Server) -> hits.SearchOut:
    """Up to six each of systems, hosts, VMs, mounts and disks. A host's name or SID among the words narrows it."""
    with server.reading() as db:
        return hits.find(db, q)


@router.get("/first-steps")
def get_first_steps(_: Viewer, server: Server) -> first_steps.FirstStepsOut:
    with server.reading() as db:
        return first_steps.taken(db)
