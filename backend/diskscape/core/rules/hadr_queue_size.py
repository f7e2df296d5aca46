"""A node's repdata volume is no larger than its ASE log device files."""

import shlex

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import (
    Fault,
    Fix,
    Outcome,
    Subject,
    failed,
    not_evaluated,
    passed_unless,
)
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_size
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

LOG_RATIO = Setting(
    "hadr-queue-size", "log_ratio", 1, "Minimum size of the queue, as a multiple of the log devices", most=100
)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    logs = [each for sid in {area.sid for area in areas} for each in _log_sizes(inputs).get(sid, ())]
    queue, log = inputs.host.size_of(volume), sum(size for size, _ in logs)
    if not log or not queue:
        return not_evaluated(
            subject, gaps.GUEST_FACT_UNKNOWN("the sizes of its log device files, or of the volume, are not known")
        )
    least = log * inputs.setting(LOG_RATIO, areas)
    if queue > least:
        partial = not all(is_whole for _, is_whole in logs)
        return passed_unless(
            subject, [gaps.GUEST_FACT_UNKNOWN("some log device files could not be listed") if partial else None]
        )
    steps = (
        f"Extend {shlex.quote(volume.key)} to more than {name_size(least)}, on every node of the system.",
        "Add a partition to the stable queue of Replication Server, so that it uses the new space.",
    )
    fault = Fault(
        severity="warning",
        summary="The HADR queue volume is too small for the transaction log",
        expected=f"more than {name_size(least)}, for log devices of {name_size(log)}",
        observed=name_size(queue),
        fix=Fix(steps),
        disks=volume.data_disks,
        areas=areas,
    )
    return failed(subject, fault)


@once_per_host
def _log_sizes(inputs: RuleInput) -> dict[str | None, list[tuple[int, bool]]]:
    """By SID, the bytes of the device files in each log folder, and whether that is all of them."""
    logs: dict[str | None, list[tuple[int, bool]]] = {}
    for folder in inputs.host.ase_folders:
        if folder.area.role == "log":
            sizes = [file.size_bytes for file in folder.files]
            logs.setdefault(folder.area.sid, []).append((sum(filter(None, sizes)), folder.listed and None not in sizes))
    return logs


RULE = Rule(
    id="hadr-queue-size",
    version=1,
    title="HADR queue too small",
    group="Layout",
    checklist="areas",
    fails_when="A node's repdata volume is no larger than its ASE log device files together.",
    severities={"warning": ""},
    why="While another node is down, transactions wait in the queue. Once that is full they pile up in the log of "
    "the primary, and when the log is full the database stops.",
    cure="Extend the volume, and the queue on it.",
    notes=("It needs the agent's folder listing. The figure comes from practice, not from Microsoft.",),
    reference="https://www.it-implementor.co.uk",
    settings=(LOG_RATIO,),
    applies_to=Scope(("hadr-queue",)),
    judge=judge,
)
