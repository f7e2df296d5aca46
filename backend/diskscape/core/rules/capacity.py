"""A volume will soon be full, or is nearly full and growing."""

import shlex
from datetime import timedelta

from diskscape.core.forecast import SpaceReading, growth
from diskscape.core.past import NO_PAST
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.outcome import (
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    not_applicable,
    not_evaluated,
    passed,
)
from diskscape.core.rules.support.rule import Rule, RuleInput
from diskscape.core.rules.support.volumes import per_volume
from diskscape.core.rules.support.wording import name_size
from diskscape.core.topology.model import Volume

WARNING_DAYS = Setting("capacity", "warning_days", 14, "Warn if it is full within so many days", most=365)
CRITICAL_DAYS = Setting("capacity", "critical_days", 3, "Critical if it is full within so many days", most=365)
PERCENT = Setting("capacity", "percent", 95, "Warn above this share of used space, while it grows", "lower", most=100)
# A finding stays until the forecast is clearly better, so that one at the edge does not come and go.
_MARGIN = 1.25
# Logs and metadata creep on a volume of preallocated files too.
_LONGEST_CREEP_DAYS = 365


def judge(host: RuleInput, volume: Volume, subject: Subject) -> Outcome:
    if host.past is None:
        return not_applicable(subject, NO_PAST)
    # Every application server mounts /sapmnt, and would raise the same alarm.
    if (volume.nfs or any(disk.kind == "resource" for disk in volume.disks)) and not volume.database_areas:
        return not_applicable(subject, "it is a share or the temporary disk, and holds no database area")
    row = next((row for row in reversed(host.evidence.usage.rows) if row.mount == volume.mount), None)
    if row is None or row.used_bytes is None or row.available_bytes is None:
        return not_evaluated(subject, f"its used space is not known: {host.evidence.usage.gap or 'df omits it'}")
    now = SpaceReading(host.reported_at, row.used_bytes, row.available_bytes)
    trend = growth([*(each for each in host.past.space.get(volume.mount, ()) if each.at < now.at), now])
    if trend is None:
        return not_evaluated(subject, "a forecast needs the used space of four days")
    if trend.full_at is None:
        return passed(subject)
    days, percent = (trend.full_at - now.at) / timedelta(days=1), 100 * now.used / max(now.used + now.available, 1)
    warning_days, most = host.setting(WARNING_DAYS, volume.areas), host.setting(PERCENT, volume.areas)
    margin = _MARGIN if volume.mount in host.past.memory.filling else 1
    if days > warning_days * margin and (percent <= most or days > _LONGEST_CREEP_DAYS * margin):
        return passed(subject)
    fault = Fault(
        severity="critical" if days <= host.setting(CRITICAL_DAYS, volume.areas) else "warning",
        summary=f"It will be full {_within(days)}",
        expected=f"room for more than {warning_days:g} days, and at most {most:g}% used while it grows",
        observed=f"{percent:.0f}% used, {name_size(now.available)} free, "
        f"growing by {name_size(trend.bytes_per_day)} a day",
        fix=_fix(volume),
        areas=volume.areas,
    )
    return failed(subject, fault)


def _within(days: float) -> str:
    return "within a day" if days < 1.5 else f"in about {days:.0f} days"


def _fix(volume: Volume) -> Fix:
    grow = "add a whole stripe set of new disks, or enlarge every present one" if volume.stripe_sets else "extend it"
    return Fix(
        (
            f"Find what grows: sudo du -xh --max-depth=2 {shlex.quote(volume.mount)} | sort -h | tail",
            f"If it must stay, {grow}. Never delete a database's data or log files to make room.",
        )
    )


RULE = Rule(
    id="capacity",
    version=1,
    title="Volume is filling up",
    group="Performance, capacity and freshness",
    fails_when="A volume will be full within 14 days, or is over 95% used and growing.",
    severities={"critical": "if it will be full within 3 days", "warning": ""},
    why="A database stops when its log, its archive or its data has no room left.",
    cure="Remove what need not stay, or extend the volume.",
    notes=(
        "Preallocated device files that do not grow are fine, and so is growth that would take more than a year to "
        "fill the volume.",
    ),
    reference="https://learn.microsoft.com/azure/virtual-machines/linux/add-disk",
    settings=(WARNING_DAYS, CRITICAL_DAYS, PERCENT),
    check=per_volume(judge),
)
