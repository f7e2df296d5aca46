"""Joins the fixes for one VM into one plan with one downtime."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from diskscape.core.fixes.downtime import SETTLE_FIRST, in_downtime
from diskscape.core.fixes.fstab import CHECK_FSTAB
from diskscape.core.model.host import Host
from diskscape.core.model.levels import SEVERITY_RANK, Severity
from diskscape.core.model.outcome import Downtime, Fault, Fix, Outcome

T = TypeVar("T")


# The server stores these records as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class PlannedFinding:
    rule: str
    severity: Severity
    mount: str | None
    summary: str


@dataclass(frozen=True)
class Omitted:
    """An open finding whose fix is not in the plan."""

    rule: str
    severity: Severity
    volume: str | None
    summary: str
    waived: bool
    held_reason: str | None

    @property
    def line(self) -> str:
        why = "It is waived" if self.waived else f"It stays open because of earlier evidence: {self.held_reason}"
        return f"{_line(self.severity, self.summary, self.volume)}. {why}."


@dataclass(frozen=True)
class Plan:
    findings: list[PlannedFinding]
    left_out: int
    """How many info findings it does not cover."""
    needs_downtime: bool
    steps: list[str]
    az: str | None
    powershell: str | None
    text: str
    """All of it, for a change request."""
    omitted: list[Omitted] = field(default_factory=list)
    """The warning and critical findings that stay open after it."""
    terraform: str | None = None


def plan(
    host: Host,
    outcomes: Iterable[tuple[str, Outcome]],
    name: str,
    waived: Container[tuple[str, str]] = (),
    omitted: Iterable[Omitted] = (),
    with_info: bool = False,
) -> Plan | None:
    """Covers every warning and critical finding, and each info finding that the same Azure command can fix.

    `with_info` covers every info finding too, for findings that a person has chosen.
    """
    faults = [
        (rule, outcome.subject.volume, outcome.fault)
        for rule, outcome in outcomes
        if outcome.fault and (rule, outcome.subject.key) not in waived
    ]
    faults.sort(key=lambda each: -SEVERITY_RANK[each[2].severity])
    stops = any(fault.severity != "info" and fault.fix.az for _, _, fault in faults)
    chosen = [each for each in faults if with_info or each[2].severity != "info" or (stops and each[2].fix.az)]
    if not chosen:
        return None
    parts = [fault.fix.downtime for _, _, fault in chosen if fault.fix.downtime]
    online = _online_steps([(mount or _lun_of(fault), fault) for _, mount, fault in chosen if not fault.fix.downtime])
    online = (SETTLE_FIRST,) * any(
        bool(fault.suspected) and fault.fix.downtime is not None for *_, fault in chosen
    ) + online
    fix = in_downtime(host, _joined(online, parts)) if parts else Fix(online)
    findings = [PlannedFinding(rule, fault.severity, mount, fault.summary) for rule, mount, fault in chosen]
    alarms = sorted((each for each in omitted if each.severity != "info"), key=lambda it: -SEVERITY_RANK[it.severity])
    lists = {
        "It addresses:": [_line(each.severity, each.summary, each.mount) for each in findings],
        "It leaves out these open findings:": [each.line for each in alarms],
    }
    heading = f"Plan for {name}, from its report of {host.reported_at:%Y-%m-%d %H:%M} UTC"
    text = "\n\n".join([heading, *("\n".join([title, *lines]) for title, lines in lists.items() if lines), fix.text])
    notes = len(faults) - len(chosen)
    return Plan(
        findings, notes, bool(parts), list(fix.steps), fix.az, fix.powershell, f"{text}\n", alarms, fix.terraform
    )


def _lun_of(fault: Fault) -> str | None:
    """Without it, a step such as "Detach it" would be given once for several disks."""
    return f"LUN {fault.luns[0]}" if len(fault.luns) == 1 else None


def _line(severity: Severity, summary: str, volume: str | None) -> str:
    return f"- {severity}: {summary}" + f" ({volume})" * bool(volume)


def _online_steps(faults: list[tuple[str | None, Fault]]) -> tuple[str, ...]:
    """They come before the downtime, since a mount that fails at boot would break the restart."""
    # A line of fstab is mended before anything is mounted by it.
    ordered = sorted(faults, key=lambda each: CHECK_FSTAB not in each[1].fix.steps)
    steps = [(mount, step) for mount, fault in ordered for step in fault.fix.steps]
    own = (f"({mount}) {step}" if mount and mount not in step else step for mount, step in steps if step != CHECK_FSTAB)
    return (*dict.fromkeys(own), *{step for _, step in steps if step == CHECK_FSTAB})


def _joined(online: tuple[str, ...], parts: list[Downtime]) -> Downtime:
    def gathered(part_of: Callable[[Downtime], tuple[T, ...]]) -> tuple[T, ...]:
        return tuple(dict.fromkeys(item for part in parts for item in part_of(part)))

    disks = {change.disk.key: change for change in gathered(lambda part: part.disks)}
    return Downtime(
        before=online + gathered(lambda part: part.before),
        while_stopped=gathered(lambda part: part.while_stopped),
        moved=gathered(lambda part: part.moved),
        restarts=gathered(lambda part: part.restarts),
        size_needs=gathered(lambda part: part.size_needs),
        disks=tuple(sorted(disks.values(), key=lambda change: change.disk.lun or 0)),
        to_premium=gathered(lambda part: part.to_premium),
        nics=gathered(lambda part: part.nics),
        afterwards=gathered(lambda part: part.afterwards),
    )
