"""One change plan for findings on many VMs."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy.orm import Session

from diskscape.core.evaluate import Judgement, completed
from diskscape.core.fixes.plan import Plan, plan
from diskscape.core.model.wording import counted
from diskscape.server.db.judging import Finding
from diskscape.server.judging import findings
from diskscape.server.judging.inputs import StoredHost, current_input
from diskscape.server.landscape.hosts import stale_before
from diskscape.server.runtime import Runtime

_RULER = "=" * 80


class VmPlan(NamedTuple):
    name: str
    plan: Plan
    remarks: list[str]


def for_host(db: Session, runtime: Runtime, host_id: int, ids: set[int]) -> tuple[VmPlan | None, dict[int, str]]:
    """With the reason for each finding that it leaves out.

    The host is evaluated again, because the stored fixes are finished texts that each have a downtime of their own.
    """
    stored, still_open = StoredHost.load(db, host_id), findings.open_findings(db, host_id)
    if not (stored.shown or stored.overrides.sign) or stored.state.error:
        return None, dict.fromkeys(ids, "Its host has no evaluated report from which to make a plan.")
    judgement = completed(Judgement(current_input(db, runtime, stored), {}))
    faults = {identity: outcome for identity, outcome in findings.by_identity(judgement).items() if outcome.fault}
    chosen = [each for each in still_open if each.id in ids]
    reasons = dict.fromkeys(ids - {each.id for each in chosen}, "The finding is closed.")
    reasons |= {it.id: reason for it in chosen if (reason := _why_not(it, (it.rule, it.subject) in faults))}
    planned = {each.id: (each.rule, faults[each.rule, each.subject]) for each in chosen if each.id not in reasons}
    if not (fixes := plan(judgement.host, planned.values(), stored.host.name, with_info=True)):
        return None, reasons
    remarks = []
    is_late = stored.shown and stored.shown.collected_at < stale_before(runtime.now())
    if is_late or (judgement.host.azure and judgement.host.azure.stale):
        remarks.append("This plan is based on old evidence. Check that each disk is still where it says.")
    if others := [it for it in still_open if it.id not in planned and it.severity != "info" and not it.waived]:
        remarks.append("These findings of the VM are not in this plan and stay open:")
        remarks += [f"- {it.severity}: {it.view['summary']}" + f" ({it.volume})" * bool(it.volume) for it in others]
    landscape = "" if stored.host.landscape == "default" else f" in landscape {stored.host.landscape}"
    sids = f" ({', '.join(sorted(stored.members))})" * bool(stored.members)
    return VmPlan(f"{stored.host.name}{sids}{landscape}", fixes, remarks), reasons


def _why_not(finding: Finding, is_shown: bool) -> str | None:
    if finding.waived:
        return "The finding is waived."
    if finding.held_reason or not is_shown:
        return "The latest evidence does not show the finding, so its fix may be out of date."
    return None


def as_text(vms: list[VmPlan], left_out: list[str], now: datetime) -> str:
    vms = sorted(vms, key=lambda vm: vm.name.casefold())
    total = counted(sum(len(vm.plan.findings) for vm in vms), "finding")
    titles = [
        f"{number}. {vm.name}: {counted(len(vm.plan.findings), 'finding')}, "
        + ("one downtime" if vm.plan.needs_downtime else "no downtime")
        for number, vm in enumerate(vms, 1)
    ]
    parts = [
        f"Change plan for {total} on {counted(len(vms), 'VM')}, made on {now:%Y-%m-%d %H:%M} UTC",
        "Diskscape runs none of these steps. Finish one node of a cluster before you start the next.",
        "\n".join(titles),
        "\n".join(["These selected findings are not in the plan:", *left_out]) if left_out else "",
    ]
    for title, vm in zip(titles, vms, strict=True):
        parts += [f"{_RULER}\n{title}\n{_RULER}", "\n".join(vm.remarks), vm.plan.text.rstrip()]
    return "\n\n".join(filter(None, parts)) + "\n"
