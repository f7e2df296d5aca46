"""Fills the automatic items from findings and from the evidence that is there or missing."""

import re
from collections.abc import Iterable

from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.levels import Severity
from diskscape.core.rules import catalogue
from diskscape.core.rules.support.rule import Rule
from diskscape.core.views.outcomes import NotEvaluatedView
from diskscape.server.db.judging import Finding
from diskscape.server.golive import benchmarks
from diskscape.server.golive.facts import Facts, Node
from diskscape.server.golive.items import AUTOMATIC, BENCHMARKS, CACHE, FRESH, ItemDefinition
from diskscape.server.golive.schemas import Gap, Item, ItemFinding, Support
from diskscape.server.golive.states import settled
from diskscape.server.judging.waived import as_observed, how_it_got_worse
from diskscape.server.landscape.hosts import stale_before
from diskscape.server.settings import Settings

# A new system has no history for a forecast, and freshness and benchmarks have gaps of their items' own.
_NEVER_LACKING = frozenset({"space", "time", "benchmarks"})
_FILE_NAME = re.compile(r"(?<![\w/-])[\w-]+\.(?:txt|json) ")


def automatic_items(facts: Facts, runs: benchmarks.Coverage, settings: Settings) -> list[Item]:
    items = {definition: _from_rules(facts, definition) for definition in AUTOMATIC}
    for node in facts.nodes:
        _add_confirmation(facts, node, items[CACHE], settings)
        _add_freshness(facts, node, items[FRESH])
        if not node.has_guest:
            _add_lack_of_guest(node, items[FRESH], items[BENCHMARKS])
    items[FRESH].notes += [
        f"{host.name} was retired on {host.retired_at:%Y-%m-%d}, and is not checked." for host in facts.retired
    ]
    if (gap := facts.gap) and not _is_of_a_rule(facts, gap.code):
        key, what = f"status:{gap.code}:{gap.about}", f"The status is unknown: {gap}."
        items[CACHE].gaps.append(Gap(key=key, what=what, how=gap.next_step, command=gap.command))
    _add_benchmarks(runs, items[BENCHMARKS])
    return [settled(item, facts.waivers) for item in items.values()]


def _is_of_a_rule(facts: Facts, code: str) -> bool:
    entries = (entry for node in facts.nodes for entry in node.state.not_evaluated)
    return any(entry["blinds"] and entry["code"] == code and facts.concerns(entry["sids"]) for entry in entries)


def _from_rules(facts: Facts, definition: ItemDefinition) -> Item:
    item = Item(id=definition.id, title=definition.title, state="not-applicable", rules=list(definition.rules))
    names = {node.host.id: node.host.name for node in facts.nodes}
    item.findings = [
        _finding(facts, finding, names.get(finding.host_id, ""))
        for finding in facts.findings
        if finding.rule in definition.rules
    ]
    for node in facts.nodes:
        _add_unevaluated(facts, node, item)
        _add_passes(facts, node, item)
    if off := [rule for rule in definition.rules if not all(policy.is_on(rule) for policy in facts.policy)]:
        item.notes.append(f"The policy turns off {', '.join(off)}.")
    return item


def _add_passes(facts: Facts, node: Node, item: Item) -> None:
    """A rule can pass on one volume, and fail or go unevaluated on another."""
    passed = [rule for rule in item.rules if any(map(facts.concerns, (node.state.passed or {}).get(rule, ())))]
    doubted = {finding.rule for finding in item.findings if finding.host_id == node.host.id}
    doubted |= {entry["rule"] for entry in node.state.not_evaluated if facts.concerns(entry["sids"])}
    for verb, in_part in (("passes", False), ("passes only in part:", True)):
        if rules := [rule for rule in passed if (rule in doubted) == in_part]:
            item.evidence.append(Support(text=f"{node.host.name} {verb} {', '.join(rules)}", host_id=node.host.id))


def _finding(facts: Facts, finding: Finding, host: str) -> ItemFinding:
    granted = (each for each in facts.waivers if each.finding_id == finding.id and each.state == "granted")
    waiver_id = next((each.id for each in granted if not how_it_got_worse(each.covers, as_observed(finding))), None)
    own = {"id": finding.id, "host_id": finding.host_id, "host": host, "waiver_id": waiver_id}
    return ItemFinding.model_validate(finding.view | own)


def _add_unevaluated(facts: Facts, node: Node, item: Item) -> None:
    for entry in (NotEvaluatedView(**each) for each in node.state.not_evaluated):
        if entry.rule not in item.rules or not facts.concerns(entry.sids):
            continue
        rule, host_id, mounts = catalogue()[entry.rule], node.host.id, entry.mounts
        where = node.host.name + (f" ({', '.join(mounts)})" if mounts else "")
        what = f"{rule.id} was not evaluated on {where}: {entry.reason}."
        if entry.blinds or _could_block(facts, node, rule, mounts):
            # Essential gaps that name no volume are told apart, so that a waiver of one does not cover another.
            key = f"rule:{host_id}:{rule.id}" + f":{entry.code}:{entry.about}" * (entry.blinds and not mounts)
            gap = Gap(key=key, mounts=mounts, host_id=host_id, what=what, how=entry.next_step, command=entry.command)
            evidence = _what_is_lacking(entry.reason)
            item.gaps.append(gap.model_copy(update={"rule": rule.id, "essential": entry.blinds, "evidence": evidence}))
        elif "arm" not in rule.requires and "benchmarks" not in rule.varies_with:
            item.notes.append(what)


def _what_is_lacking(reason: str) -> str:
    """A reason begins with what its rule cannot tell, and ends with the files or the fact that it lacks."""
    file = _FILE_NAME.search(reason)
    return reason[file.start() :] if file else reason.rpartition(": ")[2]


def _could_block(facts: Facts, node: Node, rule: Rule, mounts: list[str]) -> bool:
    """Evidence is not missed where the worst that it could show is an info finding."""
    # The lack of ARM is a gap by itself, which an administrator can lift.
    if rule.varies_with & _NEVER_LACKING or ("arm" in rule.requires and node.state.azure_source != "arm"):
        return False
    levels: Iterable[Severity] = [rule.host_severity] if rule.host_severity and not mounts else rule.severities
    return any(policy.severity(rule.id, level) != "info" for policy in facts.policy for level in levels)


def _add_confirmation(facts: Facts, node: Node, item: Item, settings: Settings) -> None:
    """The output of `az vm show` in a capture is the host's word too, since Diskscape did not ask Azure itself."""
    name, host_id, source = node.host.name, node.host.id, node.state.azure_source
    if source == "arm" and node.arm_observed_at and facts.now < node.arm_observed_at + settings.arm_lifetime:
        item.evidence.append(Support(text=f"Azure Resource Manager confirms the settings of {name}", host_id=host_id))
    elif facts.plan.allow_metadata and (source == "imds" or (source and not node.arm_observed_at)):
        origin = "the VM's own metadata" if source == "imds" else "output of az vm show in its capture"
        item.notes.append(
            f"The settings of {name} come from {origin}, not from a sweep. An administrator allowed that."
        )
    else:
        how = "Connect its subscription under Settings, or have an administrator allow the VM's metadata."
        what = f"Azure Resource Manager has not confirmed the settings of {name} recently."
        item.gaps.append(Gap(key=f"arm:{host_id}", host_id=host_id, what=what, how=how))


def _add_freshness(facts: Facts, node: Node, item: Item) -> None:
    name, host_id, report = node.host.name, node.host.id, node.report
    item.evidence = [each for each in item.evidence if each.host_id != host_id]
    if report and (
        node.host.origin != "agent" or node.host.heard_at is None or node.host.heard_at < report.received_at
    ):
        item.notes.append(f"The report of {name} was sent by an operator, not by its agent.")
    if node.state.error or node.state.passed is None:
        what = f"The latest report of {name} has not been checked: {node.state.error or 'the check is pending'}."
        item.gaps.append(
            Gap(key=f"judged:{host_id}", host_id=host_id, what=what, how="Wait, or read the server's log.")
        )
        return
    if (reported_at := node.state.reported_at) is None:
        return
    when = f"{reported_at:%Y-%m-%d %H:%M} UTC"
    if reported_at < stale_before(facts.now):
        what, how = f"{name} last reported {when}.", "Import it again, retire it if it is gone, or run on it:"
        command = "sudo systemctl start diskscape-agent"
        item.gaps.append(Gap(key=f"fresh:{host_id}", host_id=host_id, what=what, how=how, command=command))
    elif node.has_guest:
        item.evidence.append(Support(text=f"{name} reported {when}", host_id=host_id))


def _add_lack_of_guest(node: Node, reports: Item, runs: Item) -> None:
    name, host_id, topology = node.host.name, node.host.id, node.state.topology or {}
    how = "Install the agent or import a capture. Where neither is possible, as on Windows, ask for a waiver."
    what = f"{name} is known from Azure alone. Nothing inside the VM has been checked."
    reports.gaps.append(Gap(key=f"guest:{host_id}", host_id=host_id, what=what, how=how, essential=True))
    if any(each["role"] in (None, *DATA_AND_LOG) for each in topology.get("disk_sets", ())):
        what = f"{name} is known from Azure alone, so its data and log disks have no benchmark."
        runs.gaps.append(Gap(key=f"benchmark:{host_id}", host_id=host_id, what=what, how=how))


def _add_benchmarks(runs: benchmarks.Coverage, item: Item) -> None:
    item.evidence = [
        Support(
            text=f"{run.host} {run.mount}, {run.workload}: {run.headline}", host_id=run.host_id, benchmark_id=run.id
        )
        for run in runs.current
    ]
    item.gaps += runs.gaps
