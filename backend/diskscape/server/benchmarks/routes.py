"""Routes for benchmark runs and the planner."""

from typing import Annotated

from fastapi import APIRouter, Query

from diskscape.server.accounts.auth import Operator, Viewer
from diskscape.server.benchmarks import schemas, service
from diskscape.server.web import Id, Line, OptionalId, Page, Paging

router = APIRouter(tags=["benchmarks"])


@router.get("/planner/choices")
def planner_choices(caller: Viewer) -> schemas.PlannerChoicesOut:
    return service.planner_choices(caller)


@router.get("/planner")
def plan_volume(caller: Viewer, given: Annotated[schemas.DesignIn, Query()]) -> schemas.VolumePlanOut:
    """The ceiling of a planned stripe set, the limit that sets it, and the commands that add it as a new volume."""
    return service.plan_volume(caller, given)


@router.get("/benchmarks")
def list_benchmarks(
    caller: Viewer,
    paging: Paging,
    host_id: OptionalId = None,
    mount: schemas.Mount | None = None,
    q: Line | None = None,
) -> Page[schemas.RunOut]:
    """Newest first. `q` searches host names, mount points and SIDs."""
    return service.list_runs(caller, paging, host_id, mount, q)


@router.post("/benchmarks", status_code=201)
def add_benchmark(body: schemas.UploadIn, caller: Operator) -> list[schemas.RunOut]:
    """Stores each run in the output for one volume, with the layout that the volume had when it ran."""
    return service.add_runs(caller, body)


@router.post("/benchmarks/explanation")
def explain_benchmark(body: schemas.ExplainIn, caller: Viewer) -> list[schemas.ExplainedOut]:
    """Explains each run in the output. Stores nothing."""
    return service.explain_runs(caller, body)


@router.get("/benchmarks/{run_id}")
def get_benchmark(run_id: Id, caller: Viewer) -> schemas.RunDetailOut:
    return service.get_run(caller, run_id)


@router.delete("/benchmarks/{run_id}", status_code=204)
def remove_benchmark(run_id: Id, caller: Operator) -> None:
    """For a run that was put on the wrong volume. The audit log keeps its figures. 409 if a sign-off cites it."""
    service.remove_run(caller, run_id)
