"""A striped volume was grown by a segment with fewer stripes or another stripe size."""

import re
import shlex

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, not_evaluated, passed_unless
from diskscape.core.model.volumes import Segment, Volume
from diskscape.core.model.wording import name_areas, name_disks
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import DATA_AND_LOG_ON_DATA_DISKS

_NUMBERED = re.compile(r"(.*/sap(?:data|log)_?)(\d{1,4})")


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if not volume.stripe_sets:
        gap = volume.striping_gap
        return not_evaluated(subject, gap) if gap else not_applicable(subject, "it is not striped")
    first = volume.stripe_sets[0]
    later = volume.segments[volume.segments.index(first) + 1 :]
    if not (odd := [segment for segment in later if _breaks(first, segment)]):
        unsized = later and not all(segment.stripe_size for segment in (first, *later))
        return passed_unless(
            subject, [volume.striping_gap, gaps.DEVICES_UNKNOWN("lvs shows no stripe sizes") if unsized else None]
        )
    disks = tuple(dict.fromkeys(disk for segment in odd for disk in segment.disks))
    place = _next_volume(inputs, volume)
    advice = f"From now on, grow by a new volume with a whole stripe set{place}, never by single disks."
    fault = Fault(
        severity="warning",
        summary=f"{name_areas(areas)} was grown without its striping ({name_disks(disks)})",
        expected=f"{_shape(first)} throughout",
        observed=", then ".join(_shape(segment) for segment in (first, *odd)),
        fix=move_files(inputs, volume, areas, first=[advice]),
        disks=disks,
        areas=areas,
    )
    return failed(subject, fault)


def _breaks(first: Segment, later: Segment) -> bool:
    resized = first.stripe_size and later.stripe_size and first.stripe_size != later.stripe_size
    return bool(resized or (later.stripes and later.stripes < (first.stripes or 0)))


def _shape(segment: Segment) -> str:
    size = f" of {segment.stripe_size / 1024:g} KiB" if segment.stripe_size else ""
    return "linear" if segment.stripes == 1 else f"{segment.stripes} stripes{size}"


def _next_volume(inputs: RuleInput, volume: Volume) -> str:
    if not (numbered := _NUMBERED.fullmatch(volume.key)):
        return ""
    return f", mounted on {shlex.quote(f'{numbered[1]}{_last_numbers(inputs)[numbered[1]] + 1}')}"


@once_per_host
def _last_numbers(inputs: RuleInput) -> dict[str, int]:
    """By what stands before the number."""
    mounts = (*(each.key for each in inputs.host.file_systems), *inputs.host.unmounted)
    return dict(sorted((found[1], int(found[2])) for found in map(_NUMBERED.fullmatch, mounts) if found))


RULE = Rule(
    id="stripe-broken",
    version=1,
    title="Striping broken by growth",
    group="Layout",
    checklist="striping",
    fails_when="A striped data or log volume was grown by a segment with fewer stripes or another stripe size.",
    severities={"warning": ""},
    why="The newest data, which is usually the busiest, lands in the added segment. There it has the speed of fewer "
    "disks, although the volume still looks striped.",
    cure="Grow by a new sapdata_n+1 with a whole stripe set. To fix the present volume, move its files.",
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-sapase",
    applies_to=DATA_AND_LOG_ON_DATA_DISKS,
    judge=judge,
)
