"""An Oracle redo log and its mirror share a disk."""

import re
from collections import defaultdict

from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_stores
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

_REDO = re.compile(r"(/oracle/[^/]+)/(orig|mirr)log_?([a-z])(?:/.*)?")


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    mirrors = [(home, letter) for home, kind, letter in _logs_on(volume) if kind == "mirr"]
    if not mirrors or volume.is_misplaced:
        return not_applicable(subject, "it holds no mirror of a redo log on data disks")
    originals = [(letter, each) for home, letter in mirrors for each in _originals(inputs).get((home, letter), ())]
    for letter, original in originals:
        if stores := [store for key, store in volume.contended.items() if key in original.contended]:
            fault = Fault(
                severity="warning",
                summary=f"mirrlog{letter.upper()} shares {name_stores(stores)} with origlog{letter.upper()}",
                expected="other disks than the original, such as those of the other letter's original",
                observed=f"the same storage as {original.key}",
                fix=move_files(inputs, volume, areas),
                disks=tuple(store for store in stores if isinstance(store, Disk)),
                areas=areas,
            )
            return failed(subject, fault)
    return passed_unless(subject, [volume.chain_gap, *(original.chain_gap for _, original in originals)])


def _logs_on(volume: Volume) -> set[tuple[str, ...]]:
    """The database's folder, orig or mirr, and the letter."""
    paths = (area.folder or volume.key for area in volume.areas_with("log") if area.database == "oracle")
    return {found.groups() for path in paths if (found := _REDO.fullmatch(path.lower()))}


@once_per_host
def _originals(inputs: RuleInput) -> dict[tuple[str, str], list[Volume]]:
    originals = defaultdict(list)
    for volume in inputs.host.file_systems:
        for home, kind, letter in _logs_on(volume):
            if kind == "orig":
                originals[home, letter].append(volume)
    return {key: list(volumes) for key, volumes in originals.items()}


RULE = Rule(
    id="redo-mirror-same-disk",
    version=1,
    title="Redo log and its mirror on one disk",
    group="Layout",
    checklist="areas",
    fails_when="origlog and mirrlog of the same letter share a disk or a NetApp volume. It is reported on the mirror.",
    severities={"warning": ""},
    why="Oracle writes every commit to both. On one disk the two writes wait for each other, and one damaged disk "
    "destroys both copies.",
    cure="Put each mirror on another disk than its original. Microsoft pairs origlogA with mirrlogB, and "
    "origlogB with mirrlogA.",
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-oracle",
    applies_to=Scope(("log",), ("oracle",)),
    judge=judge,
)
