"""What a Terraform plan would do, as it is printed and served. Keys here are a promise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from diskscape.core.change.effect import Effect, Loss, Shift
from diskscape.core.change.obstacles import advice
from diskscape.core.change.terraform import CheckedHost
from diskscape.core.cost.pricing import CostChange
from diskscape.core.cost.terraform import plan_cost
from diskscape.core.model.gaps import Gap
from diskscape.core.model.grouping import grouped
from diskscape.core.model.levels import SEVERITY_RANK, Severity
from diskscape.core.model.phrases import disk_list
from diskscape.core.model.prices import Prices
from diskscape.core.model.stores import ManagedDisk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import counted, name_areas, name_some
from diskscape.core.performance.wording import sentence
from diskscape.core.sources.terraform.attributes import DISK
from diskscape.core.sources.terraform.changes import UNTOLD
from diskscape.core.sources.terraform.interruptions import Interruption
from diskscape.core.sources.terraform.plan import TerraformPlan
from diskscape.core.sources.terraform.resources import Resource
from diskscape.core.views.outcomes import FindingView, finding_view

Result = Literal["critical", "warning", "unknown", "passed", "unrelated"]


@dataclass(frozen=True, kw_only=True)
class ChangedFinding(FindingView):
    host: str
    was: Severity | None
    """Set if the finding is open already, and the plan makes it worse."""


@dataclass(frozen=True)
class PlanRemark:
    code: str
    text: str
    host: str | None = None
    sids: list[str] = field(default_factory=list)
    volumes: list[str] = field(default_factory=list)
    next_step: str | None = None


@dataclass(frozen=True)
class PlanCheck:
    result: Result
    """`unrelated` means that nothing was checked: the plan touches no known host and adds no VM."""
    headline: str
    hosts: list[str]
    """Those that were checked, new VMs included."""
    opens: list[ChangedFinding]
    """With those that it makes worse."""
    cures: list[ChangedFinding]
    losses: list[PlanRemark]
    interruptions: list[PlanRemark]
    unknown: list[PlanRemark]
    notes: list[PlanRemark]
    not_checked: list[str]
    """The addresses of changed resources that belong to no known host."""
    cost: CostChange | None = None
    """Of all the plan's storage, on known hosts or not. Null without prices."""


def plan_check(
    plan: TerraformPlan, hosts: Iterable[CheckedHost], lacking: Iterable[PlanRemark] = (), prices: Prices | None = None
) -> PlanCheck:
    """It keeps no host once it has read it, so `hosts` may come one by one. `lacking` is read after them."""
    opens, cures = list[ChangedFinding](), list[ChangedFinding]()
    losses, interruptions, unknown = list[PlanRemark](), list[PlanRemark](), list(_doubts(plan))
    names, notes = list[str](), list(_of_plan(plan))
    tied: set[Resource] = set()
    is_any_known = False
    for host in hosts:
        tied |= host.plan.resources
        if not host.plan.is_touched:
            continue
        effect = host.effect
        names.append(host.name)
        is_any_known |= not host.is_new
        opens += (_finding(host.name, each) for each in effect.opens)
        cures += (_finding(host.name, each) for each in effect.fixes)
        losses += (_loss(host.name, each) for each in effect.losses)
        interruptions += _interruptions(host)
        unknown += (remark_on(host.name, each, effect.host.sids) for each in (*host.plan.doubts, *effect.unknown))
        unknown += (_obstacle(host, each) for each in effect.obstacles)
        notes += _notes(host)
    unknown += lacking
    if names and not is_any_known:
        notes.append(PlanRemark("only-new-vms", "The plan changes no known host. Only its new VMs were checked."))
    for findings in (opens, cures):
        findings.sort(key=lambda each: (-SEVERITY_RANK[each.severity], each.sids, each.host))
    tied.update(plan.unplaced)
    # A new disk counts through its attachment.
    others = [
        it.address for it in plan.resources if it.is_changed and it not in tied and (it.before or it.type != DISK)
    ]
    result: Result = "unknown" if unknown else "passed" if names else "unrelated"
    if opens and (worst := opens[0].severity) != "info":
        result = worst
    headline = _headline(result, opens, losses, interruptions)
    cost = plan_cost(plan, prices) if prices else None
    return PlanCheck(result, headline, names, opens, cures, losses, interruptions, unknown, notes, others, cost)


def remark_on(host: str | None, gap: Gap, sids: Iterable[str] = ()) -> PlanRemark:
    return PlanRemark(gap.code, sentence(gap.reason), host, list(sids), next_step=gap.next_step)


def _headline(result: Result, opens: list[ChangedFinding], losses: list[PlanRemark], stops: list[PlanRemark]) -> str:
    number = sum(each.severity == result for each in opens)
    verdict = {
        "unknown": "It is not known whether this plan is safe.",
        "passed": "This plan opens no warning and no critical finding.",
        "unrelated": "This plan changes no size and no storage of a known host, so nothing was checked.",
    }.get(result, f"This plan opens or worsens {counted(number, f'{result} finding')}.")
    return (
        verdict + " It destroys or detaches storage with data." * bool(losses) + " It needs a downtime." * bool(stops)
    )


def _finding(host: str, shift: Shift) -> ChangedFinding:
    return ChangedFinding(**vars(finding_view(shift.rule, shift.outcome, shift.fault)), host=host, was=shift.was)


def _about(code: str, text: str, host: str, volumes: Iterable[Volume], sids: Iterable[str] = ()) -> PlanRemark:
    volumes = list(volumes)
    own = sorted({sid for each in volumes for sid in each.sids})
    return PlanRemark(code, text, host, own or list(sids), [each.key for each in volumes])


def _loss(host: str, loss: Loss) -> PlanRemark:
    held = name_areas(area for volume in loss.volumes for area in volume.areas)
    holds = f"It holds {held}." if held else "It holds a file system." if any(it.mount for it in loss.volumes) else ""
    verb = "destroys" if loss.how == "destroyed" else "detaches"
    return _about(loss.how, f"The plan {verb} {loss.store.label}. {holds or 'It may hold data.'}", host, loss.volumes)


def _interruptions(host: CheckedHost) -> Iterator[PlanRemark]:
    before = host.effect.before.host
    for (kind, _), same in grouped(host.plan.interruptions, lambda each: (each.kind, each.attributes)).items():
        luns = sorted(each.lun for each in same if each.lun is not None)
        volumes = [
            volume
            for volume in before.volumes
            if any(isinstance(disk, ManagedDisk) and disk.lun in luns for disk in volume.disks)
        ]
        text = _interruption(same, disk_list(f"lun-{lun}" for lun in luns))
        if kind != "detaches-disk" and (at_risk := [each.key for each in before.on_temporary_disk]):
            text += f" That can empty the temporary disk, which holds {name_some(at_risk)}."
        yield _about(kind, text, host.name, volumes if kind == "detaches-disk" else (), before.sids)


def _interruption(same: list[Interruption], luns: str) -> str:
    first, addresses = same[0], list(dict.fromkeys(each.address for each in same))
    where = addresses[0] + f" and {len(addresses) - 1} more" * (len(addresses) > 1)
    cause = f"The change of {' and '.join(first.attributes)} in {where}" if first.attributes else f"Replacing {where}"
    return {
        "stops-vm": f"{cause} stops the VM.",
        "may-stop-vm": f"{cause} may stop the VM.",
        "detaches-disk": f"{cause} detaches {luns} while the VM runs. Stop the database first.",
        "replaces-vm": f"The plan deletes the VM and creates a new one ({where}).",
        "destroys-vm": f"The plan deletes the VM ({where}).",
    }[first.kind]


def _obstacle(host: CheckedHost, text: str) -> PlanRemark:
    step = "Correct the code, or prepare the host. Otherwise the apply may fail halfway."
    return PlanRemark("refused", f"This change may fail. {text}", host.name, list(host.effect.host.sids), [], step)


def _notes(host: CheckedHost) -> Iterator[PlanRemark]:
    sids = list(host.effect.host.sids)
    if not host.effect.host.has_guest:
        text = "It is a new VM" if host.is_new else "It is known from Azure alone"
        yield PlanRemark("no-guest", f"{text}, so only the rules that need no agent were checked.", host.name, sids)
    lacking = ((rule, it.gap) for rule, it in host.effect.not_evaluated if it.gap and not host.effect.unknown)
    for rule, gap in dict.fromkeys(lacking):
        yield remark_on(host.name, gap.so(f"the rule {rule} cannot be fully evaluated after the plan"), sids)
    if staying := _staying(host.effect):
        text = f"It has {counted(staying, 'older finding')} that the plan neither fixes nor makes worse."
        yield PlanRemark("old-findings", text, host.name, sids)
    advised = advice(host.effect.before.host, host.effect.change, host.effect.host)
    yield from (PlanRemark("note", text, host.name, sids) for text in (*host.plan.notes, *advised))


def _staying(effect: Effect) -> int:
    alarms = sum(bool(each.fault and each.fault.severity != "info") for _, each in effect.after)
    return alarms - sum(each.fault.severity != "info" for each in effect.opens)


def _of_plan(plan: TerraformPlan) -> Iterator[PlanRemark]:
    if plan.is_partial and not plan.is_errored:
        text = "The plan is partial, for example because of -target. What it leaves for a later plan was not checked."
        yield PlanRemark("partial", text)


def _doubts(plan: TerraformPlan) -> Iterator[PlanRemark]:
    if plan.is_errored:
        step = "Correct the error that terraform plan printed, and check the new plan."
        yield PlanRemark("errored", "Planning failed, so the plan is incomplete.", next_step=step)
    if plan.unplaced:
        addresses = name_some([each.address for each in plan.unplaced])
        yield remark_on(None, UNTOLD(f"the plan does not tell to which VM these attach a disk: {addresses}"))
