"""A rule: its page, its traits and its logic. Whatever treats rules differently goes by the traits."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.gaps import Gap
from diskscape.core.model.levels import Severity
from diskscape.core.model.outcome import HOST, Outcome, Subject, not_applicable, not_evaluated
from diskscape.core.model.volumes import Volume
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.scope import EVERY_FILE_SYSTEM, Scope
from diskscape.core.rules.support.state import State

ChecklistItem = Literal[
    "cache",
    "os-disk",
    "write-accelerator",
    "disk-types",
    "striping",
    "areas",
    "file-systems",
    "vm-limits",
    "networking",
    "replicas",
    "fresh-reports",
    "benchmarks",
]
Group = Literal["Azure", "Layout", "File systems and Linux", "Performance, capacity and freshness"]
Variation = Literal["time", "space", "counters", "benchmarks", "reports", "load"]
"""`space` is used space, `counters` those of I/O errors, and `reports` the earlier ones and those of other nodes."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    id: str
    version: int
    """Raise it when the verdict on the same evidence changes."""
    title: str
    group: Group
    checklist: ChecklistItem | None
    """The item of the go-live checklist that it decides. None for a rule that has no part in go-live."""
    fails_when: str
    severities: Mapping[Severity, str]
    """Each that it can give, worst first, with when it does."""
    why: str
    cure: str
    """In general. A finding's fix has the host's own names."""
    notes: tuple[str, ...] = ()
    table: tuple[tuple[str, ...], ...] = ()
    """Its first row holds the headings."""
    reference: str
    settings: tuple[Setting, ...] = ()
    applies_to: Scope = EVERY_FILE_SYSTEM
    judge: Callable[[RuleInput, Any, Subject, tuple[Area, ...]], Outcome] | None = None
    """Called for each volume that it applies to, with the areas through which it does."""
    check: Callable[[RuleInput], Iterable[Outcome]] | None = None
    """For subjects of other kinds, such as disks and the host."""
    requires: tuple[Literal["mounts", "arm"], ...] = ("mounts",)
    """Without every mount, a volume may have gone unjudged. Without a current reading of ARM, it is not evaluated."""
    essential: bool = False
    """Whether `ok` depends on its having been evaluated."""
    judges_untraced: bool = False
    """Whether it also judges the disks that a poor report leaves to a guess, which may be only part of a volume."""
    waivable: bool = True
    finds_waste: bool = False
    """Whether its findings are listed as savings."""
    varies_with: frozenset[Variation] = frozenset()
    """What can move its outcome while the host's configuration, Azure's facts and the policy stay the same."""
    keeps: State[Any] | None = None
    due_at: Callable[[RuleInput], datetime | None] | None = None
    """When time alone may next change its outcome."""
    host_severity: Severity | None = None
    """What it gives for the host as a whole, if that is milder than for a volume."""
    withdrawn_because: str | None = None
    """For mail: why it stops applying, where that has a cause of its own."""
    disk_mark: str | None = None
    """What the diagram writes on a disk at fault, even if the finding is only a note."""

    @property
    def is_confirmable(self) -> bool:
        return bool(self.keeps and self.keeps.on_confirmation)

    @property
    def is_transient(self) -> bool:
        """Its findings come and go with no change to the system, so a sign-off does not bind them."""
        return bool(self.varies_with & {"time", "space", "counters", "load"})

    @property
    def observes_figures(self) -> bool:
        """What it observes differs from one look to the next, so that is no sign of a worse fault."""
        return self.is_transient or "benchmarks" in self.varies_with

    def outcomes(self, inputs: RuleInput) -> Iterator[Outcome]:
        host = inputs.host
        if "arm" in self.requires and (gap := _arm_gap(inputs)):
            yield not_evaluated(HOST, gap)
            return
        if self.judge:
            for subject, volume in subjects(inputs):
                if isinstance(volume, self.applies_to.kind):
                    yield self._of_volume(inputs, volume, subject)
        if self.judges_untraced and host.untraced:
            yield from self._guesses(as_untraced(inputs))
        if "mounts" in self.requires and host.mounts_gap:
            # That it keeps the host from being ok is said once, by the rule on cache settings.
            yield not_evaluated(Subject.unseen(), host.mounts_gap, essential=False)
        if self.check:
            yield from self.check(inputs)

    def reports(self, inputs: RuleInput, volume: Volume) -> bool:
        """One cause raises one alarm, so a rule may ask whether another finds a fault in a volume."""
        return bool(self._of_volume(inputs, volume, Subject.of(volume)).fault)

    def _guesses(self, inputs: RuleInput) -> Iterator[Outcome]:
        """Only what would be critical is worth a guess, since the next report may tell what the disks hold."""
        for subject, volume in subjects(inputs):
            outcome = self._of_volume(inputs, volume, subject)._replace(essential=False)
            if outcome.fault and outcome.fault.severity == "critical":
                yield outcome._replace(fault=outcome.fault._replace(suspected=True))
            elif outcome.result == "passed":
                yield outcome

    def _of_volume(self, inputs: RuleInput, volume: Volume, subject: Subject) -> Outcome:
        scope = self.applies_to
        areas = scope.areas(volume)
        if self.judge and (areas or (scope.without_role and scope.has_stores_of(volume))):
            return self.judge(inputs, volume, subject, areas)
        return not_applicable(subject, "it is out of the rule's scope")


@once_per_host
def subjects(inputs: RuleInput) -> list[tuple[Subject, Volume]]:
    return [(Subject.of(volume), volume) for volume in inputs.host.volumes]


@once_per_host
def as_untraced(inputs: RuleInput) -> RuleInput:
    return replace(inputs, host=replace(inputs.host, volumes=inputs.host.untraced))


def _arm_gap(inputs: RuleInput) -> Gap | None:
    if (arm := inputs.host.arm) is None:
        return gaps.ARM_UNREAD("Azure Resource Manager has not been read for this VM")
    is_stale = inputs.now >= arm.stale_at
    return gaps.ARM_UNREAD("the facts from Azure Resource Manager are too old to compare") if is_stale else None
