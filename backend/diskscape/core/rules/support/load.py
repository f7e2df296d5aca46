"""What the rules on load share: the days of a volume, and a finding that stays open between nights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from diskscape.core.model.gaps import GapKind
from diskscape.core.model.load import Episode, Use
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.load.layout import LoadLayout, load_layout
from diskscape.core.performance.load.use import DAY
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.state import State

NO_LOAD = "no load is known of the host"
TOO_FEW_SAMPLES = GapKind("load-unsampled", "Let the agent's sampler run. The Load tab shows what is missing.")
COVERAGE = 0.9
"""The share of a period that samples must cover, so that a restart does not hold up an answer."""
REFERENCE = "https://learn.microsoft.com/azure/virtual-machines/disks-performance"


@dataclass(frozen=True)
class Breach:
    """The latest time that a volume failed a rule."""

    at: datetime
    figure: float
    usual: float = 0
    episode: Episode | None = None


@dataclass(frozen=True)
class Breaches:
    by_volume: Mapping[str, Breach] = field(default_factory=dict)


def days_of(inputs: RuleInput, volume: Volume) -> Sequence[Use]:
    return inputs.context.load.days.get(volume.key, ()) if inputs.context.load else ()


def recent_days(inputs: RuleInput, volume: Volume) -> list[Use]:
    """Today and yesterday, if they have samples."""
    return [day for day in days_of(inputs, volume) if day.start + 2 * DAY > inputs.now.timestamp()]


@once_per_host
def layout_of(inputs: RuleInput) -> LoadLayout:
    return load_layout(inputs.host, inputs.limits)


def has_been_calm(days: Sequence[Use], since: datetime, now: datetime, for_days: float) -> bool:
    """Time counts only where its samples would have shown the problem."""
    after = since.timestamp()
    checked = sum(max(day.checked - max(after - day.start, 0), 0) for day in days if day.start + DAY > after)
    return now - since >= timedelta(days=for_days) and checked >= COVERAGE * for_days * DAY


def breaches(
    rule: str, follow: Callable[[RuleInput, Volume, Breach | None], Breach | None]
) -> tuple[State[Breaches], Callable[[RuleInput], Breaches]]:
    """The rule's state, and what it is now. `follow` takes a volume's earlier breach, and gives the one that stands."""

    @once_per_host
    def current(inputs: RuleInput) -> Breaches:
        earlier = state.read(inputs.kept).by_volume
        if not (earlier or inputs.context.load):
            return Breaches()
        found = {each.key: follow(inputs, each, earlier.get(each.key)) for each in inputs.host.volumes}
        # A volume that one report fails to show is not fixed when it comes back.
        unseen = {key: each for key, each in earlier.items() if key not in found and inputs.host.mounts_gap}
        return Breaches(unseen | {key: breach for key, breach in found.items() if breach})

    state = State(rule, Breaches, lambda inputs, *_: current(inputs))
    return state, current
