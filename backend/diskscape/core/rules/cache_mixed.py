"""The disks of one volume have different cache settings, each allowed by itself."""

from diskscape.core.model.areas import Area
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, passed_unless
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import per_disk
from diskscape.core.rules.support.cache_advice import CacheAdvice, cache_advice
from diskscape.core.rules.support.fixes import change_disks, move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_GROUPS_AND_SETS, Scope


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    advice, disks = cache_advice(inputs), volume.data_disks
    if not volume.is_identified or not (
        areas or (inputs.host.installations and any(advice.areas_judged(volume, disk) for disk in disks))
    ):
        return not_applicable(subject, "it is not an SAP volume")
    if len({disk.caching for disk in disks} - {None}) < 2:
        judged = (disk for disk in volume.disks if disk.kind != "os")
        return passed_unless(subject, (inputs.host.gap_of(disk) or advice.gap_of(disk) for disk in judged))
    if any(disk.caching not in advice.suitable(disk) for disk in disks if disk.caching):
        return not_applicable(subject, "a setting is wrong by itself, which cache-setting reports")
    return failed(subject, _fault(inputs, advice, volume))


def _fault(inputs: RuleInput, advice: CacheAdvice, volume: Volume) -> Fault:
    disks = volume.data_disks
    advised = {advice.advised(disk) for disk in disks}
    if len(advised) == 1:
        odd = tuple(disk for disk in disks if disk.caching not in advised)
        expected = f"{advice.advised(disks[0])} on every disk"
        fix = change_disks(inputs, [advice.change(disk) for disk in odd])
    else:
        odd, expected = disks, "one setting on every disk; none suits all of these disks and their roles"
        fix = move_files(inputs, volume, volume.areas[:1])
    return Fault(
        severity="warning",
        summary="The disks of this volume have different host cache settings",
        expected=expected,
        observed=per_disk(disks, lambda disk: disk.caching),
        fix=fix,
        disks=odd,
        source=inputs.host.source,
        areas=volume.areas,
    )


RULE = Rule(
    id="cache-mixed",
    version=2,
    title="Mixed cache settings in one volume",
    why="A volume spreads its I/O over all its disks. If only some are cached, its speed depends on which disk holds "
    "a block, and both the cached and the uncached limit of the VM apply to it.",
    reference="https://learn.microsoft.com/azure/virtual-machines/disks-performance",
    group="Azure",
    checklist="cache",
    fails_when="The disks of one volume have different cache settings, although each of these settings is allowed.",
    severities={"warning": ""},
    cure="Give every disk of the volume the same setting.",
    applies_to=Scope(on="disks", kind=WITH_GROUPS_AND_SETS, without_role=True),
    judge=judge,
)
