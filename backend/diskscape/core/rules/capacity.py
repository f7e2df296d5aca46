"""A volume will soon be full, or is nearly full and growing."""

import math
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from diskscape.core.history.forecast import Growth, SpaceReading, grew_steadily, growth
from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.gaps import Gap, GapKind
from diskscape.core.model.levels import Severity
from diskscape.core.model.outcome import (
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    not_applicable,
    not_evaluated,
    passed,
    passed_unless,
)
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_size
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.context import History
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import EVERY_FILE_SYSTEM
from diskscape.core.rules.support.state import State

WARNING_DAYS = Setting("capacity", "warning_days", 14, "Warning if it will be full within this many days", most=365)
CRITICAL_DAYS = Setting(
    "capacity",
    "critical_days",
    3,
    "Critical if it will be full within this many days",
    most=365,
    not_above=WARNING_DAYS.key,
)
PERCENT = Setting("capacity", "percent", 95, "Warning from this percentage of used space", "lower", most=100)
CRITICAL_PERCENT = Setting("capacity", "critical_percent", 98, "Critical from this percentage", "lower", most=100)
_SETTINGS = (WARNING_DAYS, CRITICAL_DAYS, PERCENT, CRITICAL_PERCENT)
# A finding stays until the forecast is clearly better, so that one at the edge does not come and go.
_MARGIN = 1.25
# Logs and metadata creep on a volume of preallocated files too.
_LONGEST_CREEP_DAYS = 365
_FULL_PERCENT = 99
_NO_ROOM_PERCENT = 99.9
_MARGIN_PERCENT = 1
# Reports in quick succession would turn one write into a high rate.
_SHORTEST_STEP = timedelta(minutes=10)
_PREALLOCATING = ("ase", "oracle", "maxdb")
_DAY = timedelta(days=1)
_WATCHED = GapKind("space-watched", "Wait for the reports of the next days.")


@dataclass(frozen=True)
class Filling:
    volumes: tuple[str, ...] = ()
    """The keys of those that were found to be filling up."""
    critical: tuple[str, ...] = ()
    inodes: tuple[str, ...] = ()
    """Those that were short of inodes."""
    thresholds: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """The settings by which each was found."""


class _Earlier(NamedTuple):
    was_filling: bool = False
    warning_lingers: bool = False
    critical_lingers: bool = False


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    outcome = _judge_space(inputs, volume, subject, areas)
    if outcome.result == "not-applicable" or not _can_be_full(volume):
        return outcome
    if (short := _judge_inodes(inputs, volume)) and not _is_as_bad(outcome.fault, short):
        return failed(subject, short)
    if volume.key in _filling(inputs).inodes and _inodes_percent(inputs, volume) is None:
        gap = gaps.GUEST_FACT_UNKNOWN("it was short of inodes, and the report has no df -i for it")
        return failed(subject, outcome.fault, [gap]) if outcome.fault else not_evaluated(subject, gap)
    return outcome


def _judge_space(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    history, can_be_full = inputs.context.history, _can_be_full(volume)
    if history is None and not can_be_full:
        return not_applicable(subject, "only its history could tell, which only the server has")
    if (volume.is_networked or "resource" in volume.store_kinds) and not areas:
        return not_applicable(subject, "it is a share or the temporary disk, and SAP does not use it")
    space = inputs.host.space.get(volume.key)
    if space is None or space.used is None or space.available is None:
        gap = inputs.host.space_gap or gaps.GUEST_FACT_UNKNOWN("df omits it")
        return not_evaluated(subject, gap.so("its used space is not known"))
    now = SpaceReading(inputs.host.reported_at, space.used, space.available)
    earlier, before = _earlier(inputs, volume), history.space.get(volume.key, ()) if history else ()
    full = _judge_share_used(inputs, earlier, volume, now) if can_be_full else None
    if history is None:
        return failed(subject, full) if full else passed(subject)
    forecast = _judge_readings(inputs, earlier, volume, subject, [*(each for each in before if each.at < now.at), now])
    return failed(subject, full) if full and not _is_as_bad(forecast.fault, full) else forecast


def _is_as_bad(fault: Fault | None, other: Fault) -> bool:
    return fault is not None and fault.severity in ("critical", other.severity)


def _can_be_full(volume: Volume) -> bool:
    """Preallocated device files fill their volume on purpose."""
    growing = (area for area in volume.areas if area.role not in DATA_AND_LOG or area.database not in _PREALLOCATING)
    return volume.mount == "/" or any(growing)


def _judge_share_used(inputs: RuleInput, earlier: _Earlier, volume: Volume, now: SpaceReading) -> Fault | None:
    percent, most = (
        inputs.host.space[volume.key].percent or math.ceil(_percent(now)),
        inputs.setting(PERCENT, volume.areas),
    )
    if (severity := _severity(inputs, volume, percent, earlier)) is None:
        return None
    return Fault(
        severity=severity,
        summary=f"{volume.key} is {'full' if percent >= 100 else 'nearly full'}",
        expected=f"under {most:g}% used",
        observed=f"{percent}% used, {name_size(now.available)} free",
        fix=_fix(volume),
        areas=volume.certain_areas,
    )


def _judge_inodes(inputs: RuleInput, volume: Volume) -> Fault | None:
    if (percent := _inodes_percent(inputs, volume)) is None:
        return None
    earlier = _earlier(inputs, volume) if volume.key in _filling(inputs).inodes else _Earlier()
    if (severity := _severity(inputs, volume, percent, earlier)) is None:
        return None
    steps = (
        f"Find where the files are: sudo du -x --inodes --max-depth=2 {shlex.quote(volume.key)} | sort -n | tail",
        "Remove the files that you do not need, or enlarge the volume: its number of inodes grows with its size.",
    )
    return Fault(
        severity=severity,
        summary=f"{volume.key} has {'' if percent >= 100 else 'nearly '}run out of inodes",
        expected=f"under {inputs.setting(PERCENT, volume.areas):g}% of its inodes used",
        observed=f"{percent}% of its inodes used",
        fix=Fix(steps),
        areas=volume.certain_areas,
    )


def _inodes_percent(inputs: RuleInput, volume: Volume) -> int | None:
    space = inputs.host.space.get(volume.key)
    return space.inodes_percent if space else None


def _severity(inputs: RuleInput, volume: Volume, percent: int, earlier: _Earlier) -> Severity | None:
    most, critical = inputs.setting(PERCENT, volume.areas), inputs.setting(CRITICAL_PERCENT, volume.areas)
    if percent < most - _MARGIN_PERCENT * earlier.warning_lingers:
        return None
    return "critical" if percent >= max(most, critical) - _MARGIN_PERCENT * earlier.critical_lingers else "warning"


def _percent(reading: SpaceReading) -> float:
    return 100 * reading.used / max(reading.used + reading.available, 1)


def _latest_growth(readings: list[SpaceReading]) -> Growth | None:
    """Between the last two reports."""
    *before, now = readings
    last = max(before, key=lambda each: each.at, default=None)
    if last is None or now.used <= last.used:
        return None
    rate = (now.used - last.used) / (max(now.at - last.at, _SHORTEST_STEP) / _DAY)
    return Growth(rate, now.at + min(now.available / rate, _LONGEST_CREEP_DAYS) * _DAY)


@once_per_host
def _filling(inputs: RuleInput) -> Filling:
    return STATE.read(inputs.kept)


def _thresholds(inputs: RuleInput, volume: Volume) -> tuple[float, ...]:
    return tuple(inputs.setting(each, volume.areas) for each in _SETTINGS)


def _earlier(inputs: RuleInput, volume: Volume) -> _Earlier:
    """A finding lingers at the edge only of the thresholds that it has crossed, not of new ones."""
    filling = _filling(inputs)
    if volume.key not in filling.volumes:
        return _Earlier()
    thresholds = _thresholds(inputs, volume)
    lingers = filling.thresholds.get(volume.key, thresholds) == thresholds
    return _Earlier(True, lingers, lingers and volume.key in filling.critical)


def _judge_readings(
    inputs: RuleInput, earlier: _Earlier, volume: Volume, subject: Subject, readings: list[SpaceReading]
) -> Outcome:
    now, was_filling = readings[-1], earlier.was_filling
    warning_days, critical_days, most, _ = _thresholds(inputs, volume)
    # They come from different scopes, or from a policy that was saved before their order was checked.
    warning_days = max(warning_days, critical_days)
    percent, trend = _percent(now), growth(readings)
    if percent > most and _days_left(sudden := _latest_growth(readings), now) < min(
        _days_left(trend, now), critical_days
    ):
        trend = sudden
    if trend is None and was_filling and (percent <= most or _took_one_step(volume, readings)):
        return passed(subject)
    if trend is None:
        return not_evaluated(subject, _WATCHED("a forecast needs the used space of four days"))
    days, margin = _days_left(trend, now), _MARGIN if earlier.warning_lingers else 1
    if days > warning_days * margin and (percent <= most or days > _LONGEST_CREEP_DAYS * margin):
        is_watched = was_filling and percent > most and not _took_one_step(volume, readings)
        return passed_unless(subject, [_gap_that_it_stopped(readings, percent) if is_watched else None])
    is_critical = days <= critical_days * (_MARGIN if earlier.critical_lingers else 1)
    fault = Fault(
        severity="critical" if is_critical else "warning",
        summary=f"{volume.key} will be full {_within(days)}",
        expected=f"room for more than {warning_days:g} days, and at most {most:g}% used while it grows",
        observed=f"{percent:.0f}% used, {name_size(now.available)} free, "
        f"growing by {name_size(trend.bytes_per_day)} a day",
        fix=_fix(volume),
        areas=volume.certain_areas,
    )
    return failed(subject, fault)


def _days_left(trend: Growth | None, now: SpaceReading) -> float:
    return (trend.full_at - now.at) / _DAY if trend and trend.full_at else math.inf


def _took_one_step(volume: Volume, readings: list[SpaceReading]) -> bool:
    """As for a new preallocated file: it left some room, and has rested for a day since."""
    now = readings[-1]
    day_before = max((each.at for each in readings if now.at - each.at >= _DAY), default=None)
    if not volume.areas or _can_be_full(volume) or day_before is None or _percent(now) >= _NO_ROOM_PERCENT:
        return False
    creep, gain = now.available / _LONGEST_CREEP_DAYS, now.used - min(it.used for it in readings if it.at >= day_before)
    return gain <= creep and not grew_steadily(readings, creep)


def _gap_that_it_stopped(readings: list[SpaceReading], percent: float) -> Gap | None:
    if percent >= _FULL_PERCENT:
        return _WATCHED("it has stopped growing, but perhaps only because it is full")
    now = readings[-1]
    gain = now.used - min(each.used for each in readings if now.at - each.at <= _DAY)
    return _WATCHED("it has grown within the last day") if gain * _LONGEST_CREEP_DAYS > now.available else None


def _within(days: float) -> str:
    return "within a day" if days < 1.5 else f"in about {days:.0f} days"


def _fix(volume: Volume) -> Fix:
    grow = "add a whole stripe set of new disks, or enlarge every present one" if volume.stripe_sets else "extend it"
    return Fix(
        (
            f"Find what grows: sudo du -xh --max-depth=2 {shlex.quote(volume.key)} | sort -h | tail",
            f"If you need these files, {grow}. Never delete a database's data or log files to make room.",
        )
    )


def _keep(inputs: RuleInput, _: History, outcomes: Sequence[Outcome]) -> Filling:
    """A volume that could not be judged, or may only have gone unseen, stays as it was."""
    host, earlier = inputs.host, _filling(inputs)
    volumes = {volume.key: volume for volume in host.volumes}
    faults = {key: each.fault for each in outcomes if each.fault and (key := each.subject.volume)}
    unsure = {each.subject.volume for each in outcomes if each.gap} | host.unmounted.keys()
    unsure |= {key for key in earlier.volumes if host.may_be_cut or (host.removal_gap and key not in volumes)}

    def carried(found: Iterable[str], before: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted({*found, *(key for key in before if key in unsure)}))

    return Filling(
        volumes=carried(faults, earlier.volumes),
        critical=carried((key for key, fault in faults.items() if fault.severity == "critical"), earlier.critical),
        inodes=carried((key for key in faults if _judge_inodes(inputs, volumes[key])), earlier.inodes),
        thresholds={key: each for key, each in earlier.thresholds.items() if key in unsure}
        | {key: _thresholds(inputs, volumes[key]) for key in faults},
    )


STATE: State[Filling] = State("capacity", Filling, _keep)
RULE = Rule(
    id="capacity",
    version=3,
    title="Volume is full or filling up",
    group="Performance, capacity and freshness",
    checklist="areas",
    fails_when="An SAP volume or / has used 95% of its space or its inodes. The server, which has the history, also "
    "reports any volume that will be full within 14 days, or is over 95% used and growing.",
    severities={"critical": "from 98%, or if it will be full within 3 days", "warning": ""},
    why="A database stops when its log, its archive or its data has no room left.",
    cure="Remove files that you do not need, or extend the volume.",
    notes=(
        "The data and log of ASE, Oracle and MaxDB are preallocated files, so only the growth of such a volume is "
        "checked. Growth that would take more than a year to fill it is fine.",
        "Over 95%, the growth between the last two reports is enough if it fills the volume within 3 days. On a "
        "preallocated volume that may be one new file, so the finding closes after a day with no growth, unless the "
        "volume is 99.9% full.",
        (
            "A finding stays open until the volume is clearly better, so that it does not open and close repeatedly "
            "near the threshold."
        ),
    ),
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    settings=_SETTINGS,
    applies_to=EVERY_FILE_SYSTEM,
    judge=judge,
    varies_with=frozenset({"space"}),
    keeps=STATE,
)
