"""Data or log spans several disks with no striping at any layer."""

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, not_evaluated, passed
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas, name_disks
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import DATA_AND_LOG_ON_DATA_DISKS
from diskscape.core.rules.support.stripes import advised_stripe_kib

_MOST_UNSTRIPED = 0.25


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if any(layer.level == "raid0" for layer in volume.layers):
        return passed(subject)
    if volume.stripe_sets:
        return _judge_partly_striped(inputs, volume, subject, areas)
    if volume.striping_gap:
        return not_evaluated(subject, volume.striping_gap)
    # The disk of a thin pool's metadata belongs to no segment.
    spans = {segment.disks for segment in volume.segments}
    spanned = {disk for span in spans for disk in span}
    disks = tuple(disk for disk in volume.disks if disk in spanned)
    if len(spans if volume.redundancy else disks) < 2:
        return not_applicable(subject, "it has one disk, or is one mirror")
    fault = Fault(
        severity="warning",
        summary=f"{name_areas(areas)} spans {len(disks)} disks without striping",
        expected=f"striped over its disks, with stripes of {advised_stripe_kib(inputs, areas[0]):g} KiB",
        observed=f"linear over {name_disks(disks)}",
        fix=move_files(inputs, volume, areas),
        disks=disks,
        areas=areas,
    )
    return failed(subject, fault)


def _judge_partly_striped(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    """What was added after the first stripe set is stripe-broken's to report."""
    if not (linear := volume.segments[: volume.segments.index(volume.stripe_sets[0])]):
        return passed(subject)
    if not all(each.size_bytes for each in volume.segments):
        return not_evaluated(
            subject, gaps.DEVICES_UNKNOWN("it begins without striping, and lvs shows no segment sizes")
        )
    share = sum(each.size_bytes or 0 for each in linear) / sum(each.size_bytes or 0 for each in volume.segments)
    if share < _MOST_UNSTRIPED:
        return passed(subject)
    disks = tuple(dict.fromkeys(disk for each in linear for disk in each.disks))
    fault = Fault(
        severity="warning",
        summary=f"{share:.0%} of {name_areas(areas)} is not striped",
        expected=f"striped throughout, with stripes of {advised_stripe_kib(inputs, areas[0]):g} KiB",
        observed=f"linear over {name_disks(disks)}, and striped only after that",
        fix=move_files(inputs, volume, areas),
        disks=disks,
        areas=areas,
    )
    return failed(subject, fault)


RULE = Rule(
    id="not-striped",
    version=2,
    title="Several disks, not striped",
    group="Layout",
    checklist="striping",
    fails_when="Data or log spans several disks, and a quarter or more of it is striped at no layer. Several paths to "
    "one disk count as one disk.",
    severities={"warning": ""},
    why="A linear volume fills one disk before it uses the next. A busy file then has the speed of one disk, while "
    "the others are idle.",
    cure="Move the files to a striped volume.",
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-general",
    applies_to=DATA_AND_LOG_ON_DATA_DISKS,
    judge=judge,
)
