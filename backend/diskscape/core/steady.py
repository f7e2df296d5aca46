"""Tells when a host's next reports need no judging, because they cannot change a verdict.

A rule that reads the clock, used space or earlier reports must make its host unsteady here whenever those could move
its outcome. Whatever is overlooked waits for a day at most.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from diskscape.core.disagreement import doubted_luns
from diskscape.core.judge import Judgement
from diskscape.core.parsers.df import Usage
from diskscape.core.past import Memory, Past
from diskscape.core.rules.capacity import PERCENT
from diskscape.core.rules.support.rule import RuleInput
from diskscape.core.rules.support.silence import patience

LONGEST = timedelta(days=1)
# A volume that uses less of its free space in a day has more than three months left.
_SHARE_OF_FREE_SPACE = 0.01


@dataclass(frozen=True)
class Steady:
    """Holds for reports that differ from the judged one only as `capture.fingerprint.verdict_key` allows."""

    until: datetime
    patience_seconds: float
    """How long after a report the host counts as silent."""
    least_available: Mapping[str, int]
    """Bytes, for each volume whose used space is known."""

    def covers(self, usage: Mapping[str, Usage], now: datetime) -> bool:
        return now < self.until and all(
            mount in usage and (usage[mount].available_bytes or 0) >= least
            for mount, least in self.least_available.items()
        )


def steadiness(judgement: Judgement, memory: Memory) -> Steady | None:
    """`memory` is what this judgement hands on."""
    host, past = judgement.host, judgement.host.past
    if past is None or not past.has_agent or _awaits_azure(host) or _awaits_reports(judgement, past, memory):
        return None
    usage = {row.mount: row for row in host.evidence.usage.rows}
    least = {
        volume.mount: _least_available(row, host.setting(PERCENT, volume.areas))
        for volume in host.topology.volumes
        if (row := usage.get(volume.mount)) and row.used_bytes is not None
    }
    return Steady(host.now + LONGEST, patience(host, past).total_seconds(), least)


def _awaits_azure(host: RuleInput) -> bool:
    """Whether it matters which is newer, a report or ARM's reading."""
    if any(run.ran_at > host.azure_as_of for run in host.stored_runs):
        return True
    if host.arm is None:
        return False
    luns = (disk.lun for disk in host.topology.disks if disk.device and disk.lun is not None)
    return host.now >= host.arm.stale_at or bool(doubted_luns(host.arm.vm, host.evidence.imds, luns))


def _awaits_reports(judgement: Judgement, past: Past, memory: Memory) -> bool:
    """Whether a rule is counting reports, or watching a figure move."""
    return bool(
        memory.filling
        or any(each.result != "passed" for each in judgement.outcomes["host-silent"])
        or any(each.by_disk != memory.error_counts[-1].by_disk for each in memory.error_counts)
        or any(volume.missed_at or volume.clustered for volume in memory.volumes.values())
        or (past.peers and not all(seen.repeated for seen in memory.replicas.values()))
        or any(each.result == "not-evaluated" for each in judgement.outcomes["replica-mismatch"])
    )


def _least_available(row: Usage, most_percent: float) -> int:
    available = row.available_bytes or 0
    at_threshold = ((row.used_bytes or 0) + available) * (1 - most_percent / 100)
    return min(available, math.ceil(max(available * (1 - _SHARE_OF_FREE_SPACE), at_threshold)))
