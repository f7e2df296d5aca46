"""The one function through which the command line and the server judge a host."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from diskscape.core.azure import ArmReading, AzureVm
from diskscape.core.capture import Capture
from diskscape.core.disagreement import doubted_luns
from diskscape.core.evidence import Evidence, read_evidence
from diskscape.core.rules import catalogue
from diskscape.core.rules.support.outcome import (
    Basis,
    Environment,
    Outcome,
    RuleInput,
    Severity,
    Subject,
    not_evaluated,
)
from diskscape.core.topology.build import build_topology
from diskscape.core.topology.model import AzureFacts, Correction, Topology

Status = Literal["ok", "unknown", "warning", "critical"]
STATUS_RANK: dict[Status, int] = {"ok": 0, "unknown": 1, "warning": 2, "critical": 3}


@dataclass(frozen=True)
class Judgement:
    evidence: Evidence
    topology: Topology
    outcomes: Mapping[str, tuple[Outcome, ...]]
    """By rule id."""
    contradicts_arm: bool
    """Whether ARM should be read again, because this report is newer and differs."""

    def __iter__(self) -> Iterator[tuple[str, Outcome]]:
        return ((rule, outcome) for rule, outcomes in self.outcomes.items() for outcome in outcomes)

    @property
    def status(self) -> Status:
        severities = (outcome.fault.severity for _, outcome in self if outcome.fault)
        return status_of(severities, blind=any(outcome.blinds for _, outcome in self))

    @property
    def has(self) -> frozenset[Basis]:
        azure = self.topology.azure
        present: dict[Basis, bool] = {
            "arm": bool(azure and azure.source == "arm" and not azure.stale),
            "folders": self.topology.listing_gap is None,
        }
        return frozenset(basis for basis, is_present in present.items() if is_present)


def status_of(severities: Iterable[Severity], blind: bool) -> Status:
    found = set(severities)
    return "critical" if "critical" in found else "warning" if "warning" in found else "unknown" if blind else "ok"


def judge(
    capture: Capture,
    now: datetime,
    *,
    reported_at: datetime | None = None,
    arm: ArmReading | None = None,
    corrections: Iterable[Correction] = (),
    environments: Mapping[str, Environment] | None = None,
) -> Judgement:
    evidence, reported_at = read_evidence(capture), reported_at or now
    if arm is None and evidence.arm:
        arm = ArmReading(evidence.arm, reported_at, reported_at, stale_at=datetime.max.replace(tzinfo=UTC))
    topology = build_topology(evidence, _deciding_facts(arm, evidence.imds, reported_at, now), corrections)
    awaiting: frozenset[int | None] = frozenset()
    if arm and arm.observed_at < reported_at and now < arm.stale_at:
        guest_luns = (disk.lun for disk in topology.disks if disk.device and disk.lun is not None)
        awaiting = doubted_luns(arm.vm, evidence.imds, guest_luns)
    host = RuleInput(topology, now, reported_at, arm, evidence.imds, awaiting, environments or {})
    outcomes = {}
    for rule in catalogue().values():
        gap = topology.mounts_gap if rule.needs_mounts else None
        outcomes[rule.id] = (*rule.check(host), *([not_evaluated(Subject.unseen(), gap)] if gap else []))
    return Judgement(evidence, topology, outcomes, contradicts_arm=bool(awaiting))


def _deciding_facts(
    arm: ArmReading | None, imds: AzureVm | None, reported_at: datetime, now: datetime
) -> AzureFacts | None:
    """ARM decides. The VM's metadata stands in while ARM is unknown, or stale and older than the report."""
    stale = arm is not None and now >= arm.stale_at
    if imds and (arm is None or (stale and imds.data_disks and reported_at >= arm.observed_at)):
        return AzureFacts(imds, "imds")
    if arm is None:
        return None
    vm = arm.vm
    if imds and imds.has_resource_disk is not None:
        vm = replace(vm, has_resource_disk=imds.has_resource_disk)
    return AzureFacts(vm, "arm", stale)
