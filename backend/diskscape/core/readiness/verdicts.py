"""What stands in the way of each migration. It runs no rule, so the server can store it at every evaluation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from diskscape.core.change.conditions import Obstacle, Unmet
from diskscape.core.change.to_nvme import is_on_nvme, unmet_for_nvme
from diskscape.core.change.to_premium_v2 import unmet_for_premium_v2
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.gaps import Gap
from diskscape.core.model.host import Host
from diskscape.core.model.load import distinct
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.performance.layout import PREMIUM_V2
from diskscape.core.performance.wording import sentence

State = Literal["blocked", "unknown", "ready", "done", "not-applicable"]
_WORST_FIRST: tuple[State, ...] = ("blocked", "unknown", "ready", "done")


# The server stores these records as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class Verdict:
    subject: str
    """Volumes that share disks, or nothing for the whole host."""
    state: State
    obstacles: list[Obstacle] = field(default_factory=list)
    unknown: list[Obstacle] = field(default_factory=list)
    """What was not seen, each with what would settle it."""


class DiskUse(NamedTuple):
    """Volumes that share disks, and so are converted together."""

    volumes: list[Volume]
    disks: list[Disk]


def worst(verdicts: Iterable[Verdict]) -> State:
    states = {each.state for each in verdicts}
    return next((state for state in _WORST_FIRST if state in states), "not-applicable")


def doubt_of(gap: Gap) -> Obstacle:
    return Obstacle(gap.code, sentence(gap.reason), gap.next_step, gap.command)


def nvme_verdict(host: Host, doubts: Iterable[Gap] = ()) -> Verdict:
    return Verdict("", "done") if is_on_nvme(host) else _verdict(host, "", [*unmet_for_nvme(host), *doubts])


def premium_v2_verdicts(host: Host, doubts: Iterable[Gap] = ()) -> list[tuple[DiskUse, Verdict]]:
    doubts = [*doubts, *([host.mounts_gap.so("it is not known what the disks hold")] if host.mounts_gap else [])]
    found = []
    for use in _disk_uses(host):
        subject = ", ".join(volume.key for volume in use.volumes)
        chains = [each.chain_gap for each in use.volumes if each.chain_gap and each.chain_gap != host.mounts_gap]
        if use.disks and not chains and all(disk.storage_type == PREMIUM_V2 for disk in use.disks):
            found.append((use, Verdict(subject, "done")))
        else:
            found.append((use, _verdict(host, subject, [*unmet_for_premium_v2(host, use.disks), *chains, *doubts])))
    # The volumes that were not seen may lie on other disks than these.
    if host.mounts_gap and all(verdict.state == "done" for _, verdict in found):
        seen = {disk for use, _ in found for disk in use.disks}
        if host.has_guest or host.vm.data_disks is None or len(host.vm.data_disks) > len(seen):
            found.append((DiskUse([], []), _verdict(host, "", doubts)))
    return found


def _disk_uses(host: Host) -> list[DiskUse]:
    uses: list[DiskUse] = []
    for volume in distinct(host.volumes):
        kinds = ("data", "unmapped", "os") if volume.areas_with(*DATA_AND_LOG) else ("data", "unmapped")
        disks = [disk for disk in volume.disks if disk.kind in kinds]
        if disks or (volume.chain_gap and not volume.stores):
            own = set(disks)
            joined = [use for use in uses if not own.isdisjoint(use.disks)]
            uses = [use for use in uses if own.isdisjoint(use.disks)]
            together = dict.fromkeys([*(disk for use in joined for disk in use.disks), *disks])
            uses.append(DiskUse([*(each for use in joined for each in use.volumes), volume], list(together)))
    return uses


def _verdict(host: Host, subject: str, unmet: Sequence[Unmet]) -> Verdict:
    obstacles = [each for each in dict.fromkeys(unmet) if isinstance(each, Obstacle)]
    unknown = [doubt_of(each.given(host.lacking)) for each in dict.fromkeys(unmet) if isinstance(each, Gap)]
    return Verdict(subject, "blocked" if obstacles else "unknown" if unknown else "ready", obstacles, unknown)
