"""What the rules found, passed and could not evaluate, as it is printed and served."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from diskscape.core.evaluate import Judgement
from diskscape.core.model.azure import Source
from diskscape.core.model.gaps import Gap
from diskscape.core.model.grouping import grouped
from diskscape.core.model.levels import Severity
from diskscape.core.model.outcome import Fault, Outcome, Subject
from diskscape.core.rules import catalogue


# The server stores these records as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class FindingView:
    rule: str
    title: str
    severity: Severity
    summary: str
    mount: str | None
    sids: list[str]
    luns: list[int]
    disk_keys: list[str]
    expected: str
    observed: str
    source: Source | None
    why: str
    reference: str
    fix: str
    fix_steps: list[str]
    fix_az: str | None
    fix_powershell: str | None
    fix_caching: dict[str, str]
    """The setting that the commands give each disk, by the disk's key."""
    volume: str | None = None
    """The key of its volume: a mount point, +GROUP or the like."""
    suspected: bool = False
    """Whether it rests on a guess. It is then at most a warning."""
    fix_terraform: str | None = None


@dataclass(frozen=True)
class NotEvaluatedView:
    rule: str
    reason: str
    mounts: list[str]
    """With the names of ASM disk groups."""
    sids: list[str]
    """Empty if it concerns the whole host."""
    blinds: bool
    """Whether it keeps the status from being ok."""
    code: str
    """The kind of evidence that is lacking. Unlike the reason, it is never reworded."""
    about: str
    """The file, disk, folder or database that it is lacking for, where that is not a mount."""
    next_step: str
    command: str | None
    volumes: list[str] = field(default_factory=list)
    """The keys of its volumes, raw devices included."""


@dataclass(frozen=True)
class NextStep:
    code: str
    step: str
    command: str | None
    reasons: list[str]
    """What is not known without it."""


def finding_view(rule_id: str, outcome: Outcome, fault: Fault) -> FindingView:
    rule = catalogue()[rule_id]
    return FindingView(
        rule=rule.id,
        title=rule.title,
        severity=fault.severity,
        summary=fault.summary,
        mount=outcome.subject.mount,
        sids=list(outcome.sids),
        luns=list(fault.luns),
        disk_keys=list(dict.fromkeys(disk.key for disk in fault.disks)),
        expected=fault.expected,
        observed=fault.observed,
        source=fault.source,
        why=rule.why,
        reference=rule.reference,
        fix=fault.fix.text,
        fix_steps=list(fault.fix.steps),
        fix_az=fault.fix.az,
        fix_powershell=fault.fix.powershell,
        fix_terraform=fault.fix.terraform,
        fix_caching=dict(fault.fix.caching),
        volume=outcome.subject.volume,
        suspected=bool(fault.suspected),
    )


def passed_by_rule(judgement: Judgement) -> dict[str, list[list[str]]]:
    """The SIDs of the subjects that passed each rule."""
    passed = {
        rule: sorted({outcome.subject.sids for outcome in outcomes if outcome.result == "passed"})
        for rule, outcomes in judgement.outcomes.items()
    }
    return {rule: [list(sids) for sids in each] for rule, each in passed.items() if each}


def not_evaluated_views(judgement: Judgement) -> list[NotEvaluatedView]:
    """One entry for all the mounts that share a gap. A fault that was only partly judged is listed too."""
    subjects: dict[tuple[bool, str, Gap, tuple[str, ...]], list[Subject]] = defaultdict(list)
    explained = {outcome.subject for _, outcome in judgement if outcome.essential_gap and not outcome.fault}
    for rule, outcome in judgement:
        if outcome.gap and not (outcome.fault and outcome.subject in explained):
            subjects[outcome.essential, rule, outcome.gap, outcome.subject.sids].append(outcome.subject)
    views = []
    for (essential, rule, gap, sids), same in subjects.items():
        mounts, keys = list(filter(None, map(_place, same))), [each.volume for each in same if each.volume]
        views.append(
            NotEvaluatedView(
                rule, gap.reason, mounts, list(sids), essential, gap.code, gap.about, gap.next_step, gap.command, keys
            )
        )
    return sorted(views, key=lambda view: not view.blinds)


def _place(subject: Subject) -> str | None:
    """A raw device is known by its LUN."""
    return None if subject.key.startswith("lun:") else subject.volume


def next_steps(entries: Iterable[NotEvaluatedView]) -> list[NextStep]:
    """What would let `ok` be earned. The step that settles most comes first, but a command before a wait."""
    by_step = grouped((each for each in entries if each.blinds), lambda each: (each.next_step, each.command))
    ordered = sorted(by_step.values(), key=lambda same: (not same[0].command, -sum(len(it.mounts) or 1 for it in same)))
    return [
        NextStep(same[0].code, same[0].next_step, same[0].command, list(dict.fromkeys(each.reason for each in same)))
        for same in ordered
    ]


def next_step(gap: Gap) -> NextStep:
    return NextStep(gap.code, gap.next_step, gap.command, [gap.reason])
