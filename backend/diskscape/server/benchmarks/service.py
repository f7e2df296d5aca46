"""Lists, explains, adds and removes benchmark runs, and plans volumes."""

from dataclasses import replace

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from diskscape.core.change.effect import empty_vm
from diskscape.core.limits.tables import disk_tiers, vm_sizes
from diskscape.core.limits.view import ceiling_view
from diskscape.core.model.azure import NEVER_CACHED, AzureVm
from diskscape.core.model.phrases import storage_type, vm_size
from diskscape.core.performance.described import Description, layout_described
from diskscape.core.performance.explanation import explain
from diskscape.core.performance.gauges import pieces_of, reach
from diskscape.core.performance.layout import BadLayout, Layout
from diskscape.core.performance.wording import limit_name, listed
from diskscape.core.policy.model import HostPolicy
from diskscape.server.accounts.auth import Caller
from diskscape.server.benchmarks import host_at, intake, planner, schemas, views
from diskscape.server.benchmarks.new_volume import new_volume
from diskscape.server.benchmarks.planned_cost import planned_cost
from diskscape.server.benchmarks.planner import Design, Start
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.base import existing
from diskscape.server.db.benchmarks import BenchmarkRun
from diskscape.server.db.engine import lock
from diskscape.server.db.golive import Signoff
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Membership
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import System
from diskscape.server.db.text_search import has_text
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.policy import versions
from diskscape.server.prices.lists import in_force
from diskscape.server.runtime import Runtime
from diskscape.server.web import Page, Paging, count


def list_runs(
    caller: Caller, paging: Paging, host_id: int | None, mount: str | None, q: str | None
) -> Page[schemas.RunOut]:
    query = select(BenchmarkRun, Host.name).join(Host).order_by(BenchmarkRun.ran_at.desc(), BenchmarkRun.id.desc())
    if host_id:
        query = query.where(BenchmarkRun.host_id == host_id)
    if mount:
        query = query.where(BenchmarkRun.mount == mount)
    if q:
        of_sid = select(Membership.host_id).join(System).where(System.sid == q.upper())
        texts = (has_text(column, q) for column in (Host.name, BenchmarkRun.mount))
        query = query.where(or_(*texts, Host.id.in_(of_sid)))
    with caller.reading() as db:
        return Page(items=[views.summary(*row) for row in db.execute(paging.of(query))], total=count(db, query))


def add_runs(caller: Caller, body: schemas.UploadIn) -> list[schemas.RunOut]:
    with caller.transaction() as db:
        host = existing(db, Host, body.host_id, "host")
        return [views.summary(row, host.name) for row in intake.upload(db, caller.runtime, caller, host, body)]


def explain_runs(caller: Caller, body: schemas.ExplainIn) -> list[schemas.ExplainedOut]:
    runs = intake.runs_in(body.text)
    with caller.reading() as db:
        layout = _layout_to_explain(db, caller.runtime, body, nvme=any(run.is_on_nvme for run in runs))
    return [schemas.ExplainedOut(run=run, explanation=explain(run, layout)) for run in runs]


def _layout_to_explain(db: Session, runtime: Runtime, body: schemas.ExplainIn, nvme: bool) -> Layout:
    if body.volume and not body.described:
        host = existing(db, Host, body.volume.host_id, "host")
        seen = host_at.host_at(db, runtime, host, runtime.now())
        return seen.layout_of(host_at.volume_of(seen, host, body.volume.mount))
    if body.volume or not body.described:
        raise Invalid("Give either volume or described.")
    try:
        given = Description(**body.described.model_dump(), nvme=nvme)
        return layout_described(given, versions.in_force(db)[1].vm_sizes)
    except BadLayout as error:
        raise Invalid(f"The layout cannot be used: {error}.") from None


def get_run(caller: Caller, run_id: int) -> schemas.RunDetailOut:
    with caller.reading() as db:
        row = existing(db, BenchmarkRun, run_id, "run")
        return views.detail(row, db.get_one(Host, row.host_id).name)


def remove_run(caller: Caller, run_id: int) -> None:
    with caller.transaction() as db:
        lock(db, "cited-runs")  # Signing takes it too.
        host = db.get_one(Host, existing(db, BenchmarkRun, run_id, "run").host_id)
        lock(db, f"host:{host.id}")
        db.expire_all()
        row = existing(db, BenchmarkRun, run_id, "run")
        if signoff_id := _signoff_citing(db, row):
            raise Conflict(f"The go-live sign-off {signoff_id} cites this run, so it is kept.")
        before = {**fields(row, "id", "mount", "origin", "added_by", "run"), "ran_at": row.ran_at.isoformat()}
        audit(db, caller, "benchmark.remove", host.name, before=before, about=host)
        db.delete(row)
        owe_judging(db, [host.id], caller.now)


def _signoff_citing(db: Session, row: BenchmarkRun) -> int | None:
    """A revoked one counts too, since its record stands."""
    cited = select(Signoff.id, Signoff.record["checklist"]["benchmarks"]).order_by(Signoff.id.desc())
    return next((number for number, runs in db.execute(cited) if any(run["id"] == row.id for run in runs)), None)


def plan_volume(caller: Caller, given: schemas.DesignIn) -> schemas.VolumePlanOut:
    if (given.host_id is None) != (given.mount is None):
        raise Invalid("Give both host_id and mount, or neither.")
    start, host = None, None
    with caller.reading() as db:
        policy, prices = HostPolicy(versions.in_force(db)[1]), in_force(db, caller.runtime)
        if given.host_id and given.mount:
            host = existing(db, Host, given.host_id, "host")
            seen = host_at.host_at(db, caller.runtime, host, caller.now)
            start = Start(seen, host_at.volume_of(seen, host, given.mount))
    changes = given.model_dump(exclude_none=True, exclude={"host_id", "mount"})
    design = replace(planner.design_like(start) if start else Design(), **changes)
    try:
        effect = planner.proposal(design, start, start.inputs if start else empty_vm(AzureVm(), caller.now, policy))
    except BadLayout as error:
        raise Invalid(f"disk: {error}.") from None
    layout = planner.planned_layout(effect)
    obstacles, disk = list(planner.obstacles(design, effect)), layout.volume.disks[0]
    return schemas.VolumePlanOut(
        design=design,
        host=host.name if host else None,
        provisioned=disk.storage_type in NEVER_CACHED,
        capacity_gib=(disk.size_gib or 0) * design.count,
        planned=_sustained(layout, design),
        present=_sustained(start.layout, design) if start else None,
        obstacles=obstacles,
        remarks=list(planner.remarks(design, effect, start)),
        commands=None if obstacles else new_volume(layout, start),
        cost=planned_cost(layout, start, prices) if prices else None,
    )


def _sustained(layout: Layout, design: Design) -> schemas.SustainedOut:
    top, ceiling = reach(layout, design.block_kib << 10), layout.ceiling
    return schemas.SustainedOut(
        layout=layout.label,
        iops=top.iops if top else None,
        bytes_per_s=top.bytes_per_s if top else None,
        bound_by=listed(limit_name(*key) for key in top.bound_by) if top else None,
        binding=["-".join(key) for key in top.bound_by] if top else [],
        unknown=(top.gap.reason if top.gap else None) if top else "none of its limits is known",
        operations_per_request=pieces_of(design.block_kib << 10, layout),
        ceiling=ceiling_view(ceiling) if ceiling else None,
    )


def planner_choices(caller: Caller) -> schemas.PlannerChoicesOut:
    with caller.reading() as db:
        added = [vm_size(name) for name in versions.in_force(db)[1].vm_sizes if name not in vm_sizes()]
    tiers = [
        schemas.DiskChoiceOut(
            name=row["tier"],
            label=f"{row['tier']}: {int(row['size_gib']):,} GiB, {int(row['iops']):,} IOPS, {row['mbps']} MB/s",
            type=storage_type(row["sku"]),
        )
        for row in disk_tiers()
    ]
    provisioned = [
        schemas.DiskChoiceOut(name=name, label=storage_type(sku), type="Provisioned")
        for sku, name in planner.PROVISIONED_NAMES.items()
    ]
    return schemas.PlannerChoicesOut(
        vm_sizes=[rows[0]["name"] for rows in vm_sizes().values()] + added, disks=provisioned + tiers
    )
