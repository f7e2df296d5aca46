"""What a rule answers: one outcome per subject, and for a fault its fix."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from diskscape.core.model.areas import Area, sids_of
from diskscape.core.model.azure import Source
from diskscape.core.model.change import Change
from diskscape.core.model.gaps import Gap
from diskscape.core.model.levels import Severity
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import RawDevice, Volume

Result = Literal["passed", "failed", "not-applicable", "not-evaluated"]
Basis = Literal["arm", "folders"]
"""Evidence that a host can lack without the verdict becoming not evaluated."""


class Subject(NamedTuple):
    """What an outcome is about. Its key never holds a device letter, so a reboot changes no finding."""

    key: str
    mount: str | None = None
    sids: tuple[str, ...] = ()
    volume: str | None = None
    """The key of the volume that it is."""

    @staticmethod
    def of(volume: Volume) -> "Subject":
        """What is lacking for a bare disk concerns every SID of the host."""
        return Subject(volume.identity, volume.mount, () if isinstance(volume, RawDevice) else volume.sids, volume.key)

    @staticmethod
    def of_mount(mount: str, areas: Iterable[Area]) -> "Subject":
        return Subject(f"mount:{mount}", mount, sids_of(areas), mount)

    @staticmethod
    def of_lun(lun: int | None) -> "Subject":
        return Subject(f"lun:{lun}")

    @staticmethod
    def of_system(sid: str) -> "Subject":
        return Subject(f"{SYSTEM_PREFIX}{sid}", sids=(sid,))

    @staticmethod
    def unseen(sid: str | None = None) -> "Subject":
        """Stands for the subjects that the evidence was too poor to show."""
        return Subject(UNSEEN, sids=(sid,) if sid else ())


UNSEEN = "*"
SYSTEM_PREFIX = "system:"
HOST = Subject("host")


class DiskChange(NamedTuple):
    disk: Disk
    caching: str
    write_accelerator: bool | None = None
    """None leaves it as it is."""

    @property
    def accelerated_after(self) -> bool:
        return self.disk.accelerated if self.write_accelerator is None else self.write_accelerator


class Downtime(NamedTuple):
    """The parts of a fix that needs the database stopped, kept apart so that several fixes can share one stop."""

    before: tuple[str, ...] = ()
    while_stopped: tuple[str, ...] = ()
    moved: tuple[str, ...] = ()
    """The keys of the volumes whose database files `while_stopped` copies elsewhere."""
    restarts: tuple[str, ...] = ()
    """Steps that can empty the temporary disk, and so follow all others."""
    size_needs: tuple[str, ...] = ()
    """What the VM's next size must offer."""
    disks: tuple[DiskChange, ...] = ()
    to_premium: tuple[Disk, ...] = ()
    """Standard disks to convert."""
    nics: tuple[str, ...] = ()
    """The resource ids of those to accelerate."""
    afterwards: tuple[str, ...] = ()

    @property
    def deallocates(self) -> bool:
        return bool(self.to_premium or self.nics)


class Fix(NamedTuple):
    steps: tuple[str, ...]
    az: str | None = None
    powershell: str | None = None
    caching: Mapping[str, str] = MappingProxyType({})
    """The setting that the commands give each disk, by the disk's key."""
    downtime: Downtime | None = None
    terraform: str | None = None
    """The attributes to change where Terraform manages the VM."""
    change: Change | None = None
    """What it does to the storage that is paid for. None if that is nothing, or is left to the reader's choice."""

    @property
    def text(self) -> str:
        parts = ["\n".join(f"{number}. {step}" for number, step in enumerate(self.steps, 1))]
        parts += [
            f"{name}:\n{lines}"
            for name, lines in (
                ("Azure CLI (bash)", self.az),
                ("PowerShell", self.powershell),
                ("Terraform", self.terraform),
            )
            if lines
        ]
        return "\n\n".join(parts)


class Fault(NamedTuple):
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
    suspected: bool | None = None
    """Whether it rests on a guess. None leaves that to its areas."""
    run_id: int | None = None
    """The benchmark run that shows it."""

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


class Outcome(NamedTuple):
    subject: Subject
    result: Result
    gap: Gap | None = None
    """Beside a fault, it means that the fault may be worse than it looks."""
    fault: Fault | None = None
    essential: bool = True
    """Whether its gap keeps the status from being ok. Only those of an essential rule can."""

    @property
    def sids(self) -> tuple[str, ...]:
        return (self.fault and sids_of(self.fault.areas)) or self.subject.sids

    @property
    def essential_gap(self) -> Gap | None:
        return self.gap if self.essential else None


def first_gap(candidates: Iterable[Gap | None]) -> Gap | None:
    return next(filter(None, candidates), None)


def passed(subject: Subject) -> Outcome:
    return Outcome(subject, "passed")


def failed(subject: Subject, fault: Fault, gaps: Iterable[Gap | None] = (), essential: bool = True) -> Outcome:
    return Outcome(subject, "failed", first_gap(gaps), fault, essential)


def not_applicable(subject: Subject, why: str) -> Outcome:
    """`why` is for whoever reads the rule."""
    return Outcome(subject, "not-applicable")


def not_evaluated(subject: Subject, gap: Gap, essential: bool = True) -> Outcome:
    return Outcome(subject, "not-evaluated", gap, essential=essential)


def passed_unless(subject: Subject, gaps: Iterable[Gap | None], essential: bool = True) -> Outcome:
    return not_evaluated(subject, gap, essential) if (gap := first_gap(gaps)) else passed(subject)
