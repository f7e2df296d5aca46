"""The interface of a rule: one frozen input, and one outcome per subject."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from diskscape.core.azure import ArmReading, AzureVm, Source
from diskscape.core.topology.model import Area, Disk, Topology, Volume, sids_of

Severity = Literal["info", "warning", "critical"]
Result = Literal["passed", "failed", "not-applicable", "not-evaluated"]
Environment = Literal["production", "qa", "development", "sandbox"]
Basis = Literal["arm", "folders"]
"""Evidence that a host can lack without the verdict becoming not evaluated."""

SEVERITY_RANK: dict[Severity, int] = {"info": 0, "warning": 1, "critical": 2}


@dataclass(frozen=True)
class Subject:
    """What an outcome is about. Its key never holds a device letter, so a reboot changes no finding."""

    key: str
    mount: str | None = None
    sids: tuple[str, ...] = ()

    @staticmethod
    def of(volume: Volume) -> "Subject":
        return Subject.of_mount(volume.mount, volume.areas)

    @staticmethod
    def of_mount(mount: str, areas: Iterable[Area]) -> "Subject":
        return Subject(f"mount:{mount}", mount, sids_of(areas))

    @staticmethod
    def of_lun(lun: int | None) -> "Subject":
        return Subject(f"lun:{lun}")

    @staticmethod
    def unseen(sid: str | None = None) -> "Subject":
        """Stands for the subjects that the evidence was too poor to show."""
        return Subject(UNSEEN, sids=(sid,) if sid else ())


UNSEEN = "*"
HOST = Subject("host")


@dataclass(frozen=True)
class Fix:
    steps: tuple[str, ...]
    az: str | None = None
    powershell: str | None = None
    caching: Mapping[str, str] = field(default_factory=dict)
    """The setting that the commands give each disk, by the disk's key."""

    @property
    def text(self) -> str:
        parts = ["\n".join(f"{number}. {step}" for number, step in enumerate(self.steps, 1))]
        parts += [
            f"{name}:\n{lines}"
            for name, lines in (("Azure CLI (bash)", self.az), ("PowerShell", self.powershell))
            if lines
        ]
        return "\n\n".join(parts)


@dataclass(frozen=True)
class Fault:
    severity: Severity
    summary: str
    expected: str
    observed: str
    fix: Fix
    disks: tuple[Disk, ...] = ()
    source: Source | None = None
    """Where Azure's facts came from; None if the fault shows in the host's own command output."""
    areas: tuple[Area, ...] = ()
    """The areas that the fault harms. Their SIDs are blamed, else those of the subject."""

    @property
    def luns(self) -> tuple[int, ...]:
        return tuple(sorted({disk.lun for disk in self.disks if disk.lun is not None}))

    @property
    def relies_on(self) -> frozenset[Basis]:
        """Only a judgement that has this evidence too may close or soften the finding."""
        used: dict[Basis, bool] = {
            "arm": self.source == "arm",
            "folders": any(area.folder for area in self.areas),
        }
        return frozenset(basis for basis, is_used in used.items() if is_used)


@dataclass(frozen=True)
class Outcome:
    subject: Subject
    result: Result
    reason: str = ""
    fault: Fault | None = None
    blinds: bool = False
    """Whether it keeps the status from being ok."""

    @property
    def sids(self) -> tuple[str, ...]:
        return sids_of(self.fault.areas if self.fault else ()) or self.subject.sids


def passed(subject: Subject) -> Outcome:
    return Outcome(subject, "passed")


def failed(subject: Subject, fault: Fault, doubts: Iterable[str | None] = (), blinds: bool = False) -> Outcome:
    """With doubts about other disks of the subject, the fault may be worse than it looks."""
    reason = next(filter(None, doubts), "")
    return Outcome(subject, "failed", reason, fault, blinds=blinds and bool(reason))


def not_applicable(subject: Subject, reason: str) -> Outcome:
    return Outcome(subject, "not-applicable", reason)


def not_evaluated(subject: Subject, reason: str, blinds: bool = False) -> Outcome:
    return Outcome(subject, "not-evaluated", reason, blinds=blinds)


def passed_unless(subject: Subject, doubts: Iterable[str | None], blinds: bool = False) -> Outcome:
    reason = next(filter(None, doubts), None)
    return not_evaluated(subject, reason, blinds) if reason else passed(subject)


@dataclass(frozen=True)
class RuleInput:
    topology: Topology
    now: datetime
    reported_at: datetime
    arm: ArmReading | None = None
    imds: AzureVm | None = None
    awaiting_arm: frozenset[int | None] = frozenset()
    """LUNs (None for the OS disk) on which this report contradicts an older reading of ARM."""
    environments: Mapping[str, Environment] = field(default_factory=dict)

    @property
    def vm(self) -> AzureVm:
        return self.topology.azure.vm if self.topology.azure else AzureVm()

    @property
    def source(self) -> Source | None:
        return self.topology.azure.source if self.topology.azure else None

    def is_production(self, areas: Iterable[Area]) -> bool:
        return any(self.environments.get(area.sid or "", "production") == "production" for area in areas)

    def doubt(self, disk: Disk) -> str | None:
        """Why Azure's facts about a disk are not good enough for a pass."""
        if disk.kind == "unmapped":
            return f"{disk.device} is not tied to a LUN: {disk.note}"
        if disk.kind not in ("data", "os"):
            return None
        if disk.lun in self.awaiting_arm:
            return f"the VM's latest report contradicts older facts about {disk.label}; Azure is being asked again"
        if disk.azure is None:
            return self.topology.azure_gap or f"Azure lists no disk for {disk.label}"
        if self.topology.azure and self.topology.azure.stale:
            return "the facts from Azure Resource Manager are old, and the VM's metadata cannot stand in"
        return None


@dataclass(frozen=True)
class Rule:
    id: str
    version: int
    """Raise it when the verdict on the same evidence changes."""
    title: str
    why: str
    reference: str
    check: Callable[[RuleInput], Iterable[Outcome]]
    needs_mounts: bool = True
