"""A data or log volume was held at a limit."""

from dataclasses import replace
from datetime import UTC, datetime

from diskscape.core.model.areas import DATA_AND_LOG, Area, Role
from diskscape.core.model.load import Episode
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.performance.gauges import AT_LEAST
from diskscape.core.performance.layout import Layout
from diskscape.core.performance.load.use import DAY, held_seconds
from diskscape.core.performance.load.wording import length, told
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support import load
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

MINUTES: dict[Role, Setting] = {
    "log": Setting("io-throttled", "log_minutes", 5, "Minutes at a limit in 24 hours, for a log", "lower", 1, 1440),
    "data": Setting("io-throttled", "data_minutes", 30, "The same for a data volume", "lower", 1, 1440),
}
CALM_DAYS = Setting(
    "io-throttled", "calm_days", 7, "Days of samples without the problem before it is resolved", least=1, most=28
)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    breach = _breaches(inputs).by_volume.get(volume.key)
    if not (breach and (episode := breach.episode)):
        if not inputs.context.load:
            return not_applicable(subject, load.NO_LOAD)
        unsampled = load.TOO_FEW_SAMPLES("no recent samples show whether it was at a limit")
        lacking = None if any(day.checked for day in load.recent_days(inputs, volume)) else unsampled
        return passed_unless(subject, [*map(inputs.host.gap_of, volume.disks), lacking])
    again = f"The finding is fixed after {inputs.setting(CALM_DAYS, areas):g} days without this, or by a higher limit."
    fault = Fault(
        severity="warning" if inputs.is_production(areas) else "info",
        summary=f"{name_areas(areas)} was held at a limit for {length(breach.figure)} in one day",
        expected=f"less than {length(_allowed(inputs, areas))} at a limit in 24 hours",
        observed=told(episode.start, episode.end, episode.headline),
        fix=Fix((*episode.advice, "Open the Load tab of the host to see all episodes.", again)),
        disks=volume.data_disks,
        areas=areas,
    )
    return failed(subject, fault)


def _allowed(inputs: RuleInput, areas: tuple[Area, ...]) -> float:
    return 60 * min(inputs.setting(MINUTES[area.role], [area]) for area in areas)


def _follow(inputs: RuleInput, volume: Volume, earlier: load.Breach | None) -> load.Breach | None:
    if not (areas := volume.areas_with(*DATA_AND_LOG)):
        return None
    allowed, now, days = _allowed(inputs, areas), inputs.now.timestamp(), load.days_of(inputs, volume)
    recent = inputs.context.load.episodes if inputs.context.load else ()
    episodes = [each for each in recent if volume.key in each.mounts and not _is_lifted(inputs, volume, each)]
    if (seconds := held_seconds(episodes, now - DAY, now)) >= allowed:
        latest = max(each.end for each in episodes)
        if not (earlier and earlier.at >= latest and earlier.figure > seconds and _stands(inputs, volume, earlier)):
            return load.Breach(latest, seconds, episode=max(episodes, key=lambda each: each.seconds))
    if not (earlier and earlier.figure >= allowed and _stands(inputs, volume, earlier)):
        return None
    # Samples that came more than a day late open no finding, but they keep one open.
    late = [day.start + DAY for day in days if day.held >= allowed and day.start > earlier.at.timestamp()]
    if late:
        earlier = replace(earlier, at=datetime.fromtimestamp(min(max(late), now), UTC))
    if earlier.episode and any(limit.startswith("vm-cached") for limit in earlier.episode.limits):
        days = [day._replace(checked=day.checked - day.cache_unchecked) for day in days]
    return None if load.has_been_calm(days, earlier.at, inputs.now, inputs.setting(CALM_DAYS, areas)) else earlier


def _stands(inputs: RuleInput, volume: Volume, breach: load.Breach) -> bool:
    return bool(breach.episode and not _is_lifted(inputs, volume, breach.episode))


def _is_lifted(inputs: RuleInput, volume: Volume, episode: Episode) -> bool:
    """Whether the volume is now known to have room for more than each limit of the episode allowed."""
    if any(map(inputs.host.gap_of, volume.disks)):
        return False
    layout = load.layout_of(inputs)
    meters = [each for each in layout.meters if not set(layout.keys.get(volume.key, ())).isdisjoint(each.stores)]
    for limit, level in episode.levels.items():
        if limit.startswith("disk") and volume.key not in episode.stripes:
            continue  # That was the limit of another volume's disks.
        alike = [each for each in meters if f"-{each.metric}" in limit]
        # A volume may have left a limit behind, as it does the cached one with its cache. All its others count then.
        own = [each for each in alike if limit.startswith(each.scope)] or alike
        load_seen = level * (episode.stripes[volume.key] if limit.startswith("disk") else 1)
        room = ((each.base or 0) * (Layout(volume).width if each.scope == "disk" else 1) for each in own)
        if not load_seen or AT_LEAST * min(room, default=0) <= load_seen:
            return False
    return bool(episode.levels)


STATE, _breaches = load.breaches("io-throttled", _follow)
RULE = Rule(
    id="io-throttled",
    version=1,
    title="Held at a limit",
    group="Performance, capacity and freshness",
    checklist=None,
    fails_when="In the last 24 hours, a limit of a disk, a share or the VM throttled a log volume for 5 minutes or a "
    "data volume for 30 minutes.",
    severities={"warning": "", "info": "outside production"},
    why="At a limit, Azure makes every request wait. Commits and queries slow down, whichever volume caused the load.",
    cure="Move the load that causes it, such as a backup, or raise the limit.",
    notes=(
        "The finding stays open until samples cover seven days without the problem, so a nightly episode is one "
        "finding. Days without samples do not count. A change that lifts the limit above the load seen fixes it at "
        "once.",
    ),
    reference=load.REFERENCE,
    settings=(*MINUTES.values(), CALM_DAYS),
    applies_to=Scope(DATA_AND_LOG, kind=Volume),
    judge=judge,
    requires=(),
    varies_with=frozenset({"load"}),
    keeps=STATE,
)
