"""The facts that a signature binds, and what has changed in them. Nothing here moves with a counter or the time."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from diskscape.core.history.changes import changes
from diskscape.core.history.difference import compare_facts
from diskscape.core.limits.tables import MB
from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.core.rules import catalogue, rules_that
from diskscape.server.db.base import JsonObject
from diskscape.server.db.judging import Cause, Finding
from diskscape.server.golive.facts import Facts
from diskscape.server.golive.schemas import Item, RecordedBenchmark
from diskscape.server.judging.waived import as_observed, how_it_got_worse

_TRANSIENT_GAPS = ("fresh:", "judged:")


def key_of(finding: Finding) -> str:
    return f"{finding.host_id}:{finding.rule}:{finding.subject}"


def of_system(
    facts: Facts, items: Sequence[Item], runs: Sequence[RecordedBenchmark], policy_version: int
) -> JsonObject:
    system, names = facts.system, {node.host.id: node.host.name for node in facts.nodes}
    # While a finding of one of these is open and not waived, nothing can be signed.
    transient = rules_that(lambda rule: rule.is_transient)
    on_load = rules_that(lambda rule: "load" in rule.varies_with)
    of_load = {finding.id for finding in facts.findings if finding.rule in on_load}
    return {
        "system": {"sid": system.sid, "landscape": system.landscape, "environment": system.environment},
        "sids": sorted(facts.sids),
        "metadata_allowed": facts.plan.allow_metadata,
        "policy_version": policy_version,
        "rule_versions": {rule.id: rule.version for rule in catalogue().values() if rule.checklist},
        "hosts": {
            str(node.host.id): {
                "name": node.host.name,
                "azure_source": node.state.azure_source,
                "configuration": node.snapshot.configuration if node.snapshot else {},
            }
            for node in facts.nodes
        },
        "findings": {
            key_of(finding): {
                "what": " ".join(filter(None, [finding.rule, "on", names.get(finding.host_id), finding.volume])),
                **as_observed(finding),
            }
            for finding in facts.findings
            if finding.rule not in transient
        },
        "gaps": {
            item.id: {"title": item.title, "parts": parts}
            for item in items
            if (parts := [part for part in item.gap_parts if not part.startswith(_TRANSIENT_GAPS)])
        },
        "benchmarks": {
            str(run.id): f"{run.host} {run.mount}, {run.workload}: {run.iops:.0f} IOPS, {run.bytes_per_s / MB:.0f} MB/s"
            for run in runs
        },
        "waivers": {
            str(each.id): f"{each.subject}; {each.ticket}: {each.reason}; until {each.expires_at:%Y-%m-%d %H:%M} UTC"
            for each in facts.waivers
            if each.state == "granted" and each.finding_id not in of_load
        },
        "ticks": {item.id: {"title": item.title, **item.tick.model_dump(mode="json")} for item in items if item.tick},
    }


class SinceSignoff(NamedTuple):
    drift: list[str]
    """How the system itself has changed: its environment, its hosts, their configuration, and new or worse faults."""
    newly_found: list[str]
    """Faults and VMs that were there all along, and that Diskscape did not find at that time."""
    findings: set[str]
    """The keys of the findings that these name."""


def since_signoff(
    signed: JsonObject, now: JsonObject, causes: Mapping[str, Cause | None], overlooked: Collection[str] = ()
) -> SinceSignoff:
    """`causes` says what last opened or worsened each finding. `overlooked` are hosts that were there all along."""
    vms = [f"{now['hosts'][key]['name']} was found in Azure, and was not part of the sign-off" for key in overlooked]
    now = now | {"hosts": {key: host for key, host in now["hosts"].items() if key not in overlooked}}
    was, is_now = signed["system"]["environment"], now["system"]["environment"]
    changed = [f"Environment: {was} → {is_now}"] * (was != is_now) + [*_host_changes(signed, now, only_own=True)]
    # A new rule may have to wait for a sweep, or for the other hosts to be judged.
    of_upgrade = ("upgrade",) if changed else ("upgrade", "sweep", "time")
    found = SinceSignoff([*changed], vms, set())
    for key, text in _new_alarms(signed, now):
        host, rule = key.split(":")[:2]
        # A rule that did not exist may also have waited for a newer agent's report.
        was_not_asked = rule not in signed["rule_versions"] and not changed
        is_newly_found = was_not_asked or (is_new_rule(signed, rule) and causes.get(key) in of_upgrade)
        is_newly_found |= host in overlooked and causes.get(key) == "discovery"
        (found.newly_found if is_newly_found else found.drift).append(text)
        found.findings.add(key)
    return found


def is_new_rule(signed: JsonObject, rule: str) -> bool:
    return rule in catalogue() and signed["rule_versions"].get(rule) != catalogue()[rule].version


def differences(earlier: JsonObject, now: JsonObject) -> list[str]:
    """Why two digests differ."""
    found = [*_host_changes(earlier, now, only_own=False)]
    found += _by_key("Finding", earlier["findings"], now["findings"], lambda each: f"{each['severity']} {each['what']}")
    found += _by_key("Benchmark", earlier["benchmarks"], now["benchmarks"], str)
    found += _by_key("Waiver", earlier["waivers"], now["waivers"], str)
    found += _by_key("Tick", earlier["ticks"], now["ticks"], lambda each: each["title"])
    found += _by_key("Missing evidence", earlier["gaps"], now["gaps"], lambda each: each["title"])
    settings = {
        "system": "The system's environment or landscape has changed",
        "metadata_allowed": "The permission to use the VM's metadata instead of Azure has changed",
        "policy_version": f"The policy is now at version {now['policy_version']}",
        "rule_versions": "The rules have changed with an upgrade",
    }
    found += [text for key, text in settings.items() if earlier[key] != now[key]]
    return found or ["Facts about a host became known, or now come from another source"] * (earlier != now)


def _host_changes(earlier: JsonObject, now: JsonObject, only_own: bool) -> Iterator[str]:
    for key, host in (earlier["hosts"] | now["hosts"]).items():
        if key not in earlier["hosts"] or key not in now["hosts"]:
            yield f"{host['name']} has {'joined' if key in now['hosts'] else 'left'} the system"
            continue
        for change in changes(earlier["hosts"][key]["configuration"], host["configuration"]):
            if not only_own or not change.sids or set(change.sids) & {*earlier["sids"], *now["sids"]}:
                yield f"{host['name']}: {change.text}"


def _new_alarms(signed: JsonObject, now: JsonObject) -> Iterator[tuple[str, str]]:
    """They show changes that the configuration does not hold, such as an edit of fstab."""
    for key, finding in now["findings"].items():
        known = signed["findings"].get(key, {"severity": "info"})
        if SEVERITY_RANK[finding["severity"]] > SEVERITY_RANK[known["severity"]]:
            yield key, f"New {finding['severity']} finding: {finding['what']}"
        # That it has spread to another SID of the host is no change of this system.
        elif finding["severity"] != "info" and (worse := how_it_got_worse(known | {"sids": finding["sids"]}, finding)):
            yield key, f"{finding['what']}: {worse}"


def _by_key(name: str, earlier: JsonObject, now: JsonObject, describe: Callable[[Any], str]) -> Iterator[str]:
    for _, (was, is_now), verdict in compare_facts([earlier, now]):
        if verdict != "same":
            change = "added" if was is None else "gone" if is_now is None else "changed"
            yield f"{name} {change}: {describe(is_now or was)}"
