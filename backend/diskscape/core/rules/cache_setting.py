"""A disk's host cache setting is not one that its role allows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, DATABASE_NAMES, ROLE_NAMES, Area
from diskscape.core.model.azure import NONE, READ_WRITE
from diskscape.core.model.gaps import GapKind
from diskscape.core.model.host import Host
from diskscape.core.model.levels import worst
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, not_evaluated, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import DiskGroup, RawDevice, Volume
from diskscape.core.model.wording import name_areas, name_disks, per_disk
from diskscape.core.rules.support.cache_advice import CacheAdvice, Guidance, cache_advice, default_guidance
from diskscape.core.rules.support.fixes import change_disks
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule, as_untraced, subjects
from diskscape.core.rules.support.scope import WITH_GROUPS, Scope

_NO_SAP = GapKind(
    "no-sap",
    "If SAP runs here under other paths, give its mounts their roles on the host's page or in the policy. Otherwise "
    "let the agent list SAP's folders as root.",
    gaps.COLLECT_NOW,
    ("sapservices",),
)


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    advice = cache_advice(inputs)
    disks = [disk for disk in volume.disks if disk.kind in ("data", "unmapped")]
    if judged := [disk for disk in disks if advice.areas_judged(volume, disk)]:
        return _judge(
            inputs, advice, subject, volume, judged, essential=bool(volume.database_areas and inputs.host.installations)
        )
    if disks and inputs.host.mounts_gap:
        return not_evaluated(subject, inputs.host.mounts_gap, essential=False)
    return not_applicable(subject, "it is on no data disk, or its disks are checked with another volume")


def check(inputs: RuleInput) -> Iterator[Outcome]:
    """What may hold data or log, and is no volume that was seen."""
    host = inputs.host
    if host.mounts_gap:
        yield not_evaluated(Subject.unseen(), host.mounts_gap)
    elif not (host.sids or host.installations or any(volume.areas for volume in host.volumes)):
        yield not_evaluated(
            Subject.unseen(), _NO_SAP("neither SAP nor a database was recognised, so no volume has a role")
        )
    elif idle := _idle_disks(host):
        reason = f"nothing is mounted from {name_disks(idle)}, where a database may lie that is not mounted"
        yield not_evaluated(Subject.unseen(), gaps.AREA_NOT_FOUND(reason, "idle disks"))
    if not host.has_guest:
        yield from _judge_from_azure_alone(inputs, cache_advice(inputs))
    else:
        yield from _with_guesses(inputs, () if host.mounts_gap else _judge_other_disks(inputs, cache_advice(inputs)))
    for mount, areas in host.unmounted.items():
        gap = gaps.NOT_MOUNTED(f"{mount} is in fstab and is not mounted")
        yield not_evaluated(Subject.of_mount(mount, areas), gap, any(area.role in DATA_AND_LOG for area in areas))
    if host.listing_failure:
        yield not_evaluated(Subject.unseen(), host.listing_failure.so("data or log may lie on any volume"))
    for installation in host.installations:
        if installation.not_found:
            yield not_evaluated(Subject.unseen(installation.sid), installation.not_found)


def _idle_disks(host: Host) -> list[Disk]:
    """Of a host that passes for an application server only because nothing shows what it should have mounted."""
    if host.installations or host.has_listing or host.guest.fstab.complete:
        return []
    mounted = {disk for volume in host.volumes for disk in volume.disks}
    return [
        disk
        for disk in host.disks
        if disk.kind == "data" and disk.content not in (None, "swap") and disk not in mounted
    ]


def _judge_from_azure_alone(inputs: RuleInput, advice: CacheAdvice) -> Iterator[Outcome]:
    """Disk by disk, since the disks of one suspected volume may turn out to lie in several."""
    for volume in inputs.host.disk_sets:
        for disk in volume.disks:
            subject = Subject.of(volume)._replace(key=Subject.of_lun(disk.lun).key)
            yield _judge(inputs, advice, subject, volume, [disk], essential=False)


def _with_guesses(inputs: RuleInput, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """Only a write cache is worth a guess here, since the next report may tell what the disk holds."""
    guesses = {}
    if inputs.host.untraced:
        guessed = as_untraced(inputs)
        for each in _judge_from_azure_alone(guessed, cache_advice(guessed)):
            if (fault := each.fault) is None:
                guesses[each.subject.key] = each
            elif fault.severity != "info" and fault.disks[0].caching == READ_WRITE:
                guesses[each.subject.key] = each._replace(fault=fault._replace(suspected=True))
    for outcome in outcomes:
        guess = guesses.pop(outcome.subject.key, None)
        if guess and guess.fault:
            yield guess._replace(gap=outcome.gap, essential=outcome.essential)
        else:
            yield guess if guess and not outcome.essential_gap else outcome
    yield from guesses.values()


def _judge_other_disks(inputs: RuleInput, advice: CacheAdvice) -> Iterator[Outcome]:
    """Swap, disks that ASM has dropped, and the volumes of a passive cluster node."""
    host = inputs.host
    in_volumes = {disk.key for volume in host.volumes for disk in volume.disks}
    judged = {subject.key for subject, _ in subjects(inputs)}
    # A disk that looks unmounted may belong to a volume whose chain is broken, or that failed to mount.
    broken = (disk.device for volume in host.volumes for disk in volume.disks if disk.kind == "unmapped")
    owner = next(broken, None) or next(iter(host.unmounted), None)
    for disk in host.disks:
        subject, may_matter = Subject.of_lun(disk.lun), bool(host.installations) and disk.caching == READ_WRITE
        if disk.key in in_volumes:
            if disk.kind == "data" and subject.key not in judged:
                yield not_applicable(subject, "it is checked with its volume")
        elif disk.kind == "unmapped" and disk.content:
            yield passed_unless(Subject.unseen(), [host.gap_of(disk)], essential=False)
        elif disk.kind == "data" and owner:
            gap = gaps.DISK_USE_UNKNOWN(f"{disk.label} may lie beneath {owner}", disk.key)
            yield not_evaluated(subject, gap, essential=may_matter)
        elif disk.kind == "data" and disk.content:
            yield _judge(inputs, advice, subject, None, [disk], essential=False)
        elif disk.kind == "data" and host.contents_gap:
            gap = gaps.DISK_USE_UNKNOWN(f"whether {disk.label} is in use is not known: {host.contents_gap}", disk.key)
            yield not_evaluated(subject, gap, essential=may_matter)


def _judge(
    inputs: RuleInput,
    advice: CacheAdvice,
    subject: Subject,
    volume: Volume | None,
    disks: Sequence[Disk],
    essential: bool,
) -> Outcome:
    wrong = {disk: areas for disk in disks if (areas := advice.offended(volume, disk))}
    lacking = [gap for disk in disks if (gap := inputs.host.gap_of(disk) or advice.gap_of(disk))]
    if not wrong:
        return passed_unless(subject, lacking, essential)
    severities = (advice.guidance(area).severity(disk.caching) for disk, areas in wrong.items() for area in areas)
    areas = tuple(sorted({area for found in wrong.values() for area in found}, key=lambda area: area.order))
    observed = per_disk(wrong, lambda disk: disk.caching)
    settings = " and ".join(dict.fromkeys(disk.caching or "" for disk in wrong))
    use = "a disk of unknown role" if areas[0].role == "other" else name_areas(areas)
    # Whatever an ASM disk group holds, a write cache beneath it can lose it.
    is_asm_at_risk = isinstance(volume, DiskGroup) and any(disk.caching == READ_WRITE for disk in wrong)
    if volume and is_asm_at_risk and (areas[0].role == "other" or areas[0].suspected):
        use = "an ASM disk group"
    fault = Fault(
        severity="critical" if is_asm_at_risk else worst(severities),
        suspected=False if is_asm_at_risk else None,
        summary=f"Host cache is {settings} under {use} ({name_disks(wrong)})",
        expected=per_disk(
            wrong, lambda disk: " or ".join(dict.fromkeys([advice.advised(disk), *advice.suitable(disk)]))
        ),
        observed=observed,
        fix=change_disks(inputs, [advice.change(disk) for disk in wrong]),
        disks=tuple(wrong),
        source=inputs.host.source,
        areas=areas,
    )
    return failed(subject, fault, lacking, essential)


def _table() -> Iterator[tuple[str, ...]]:
    yield "Role", "Suitable", "ReadWrite is", "Another setting is"
    uses: dict[Guidance, list[str]] = defaultdict(list)
    for role, name in ROLE_NAMES.items():
        databases: dict[Guidance, list[str]] = defaultdict(list)
        for database, label in DATABASE_NAMES.items():
            databases[default_guidance(Area(role, database))].append(label)
        for advice, labels in databases.items():
            uses[advice].append(name if len(databases) == 1 else f"{name} ({', '.join(labels)})")
    for advice, names in uses.items():
        other = advice.severity(NONE) if len(advice.allowed) == 1 else ""
        yield ", ".join(names), " or ".join(advice.allowed), advice.read_write, other


RULE = Rule(
    id="cache-setting",
    version=3,
    title="Wrong host cache setting",
    why="The right setting depends on how a volume is used. ReadOnly speeds up the reads of ASE, Db2 and MaxDB data "
    "and of HANA's shared volume, and does not help a log, which is seldom read. ReadWrite confirms a write while it "
    "is still only in the cache of the physical host, so a crash of that host can lose committed transactions.",
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-general",
    group="Azure",
    checklist="cache",
    fails_when="A data disk has a host cache setting that its role does not allow.",
    severities={
        "critical": "ReadWrite where data could be lost",
        "warning": "see the table",
        "info": "ReadWrite under programs",
    },
    cure="Stop the database, shut the VM down and change the setting of each affected disk.",
    notes=(
        "The setting None is always accepted for a disk that cannot be cached (Premium SSD v2, Ultra, shared, or "
        "4,096 GiB and more), for the data disks of M v3 sizes, and for a disk whose roles have no setting in common.",
        "Any other data disk that is in use has an unknown role. Under an ASM disk group, ReadWrite is always "
        "critical. A redo group counts as a log, and +DATA keeps the settings of data even if it holds the redo.",
        "For SQL Server, Microsoft advises ReadOnly under data and tempdb, and its own deployment framework uses None.",
        "The policy can change the suitable settings of each role.",
    ),
    table=tuple(_table()),
    applies_to=Scope(on="disks", kind=(*WITH_GROUPS, RawDevice), without_role=True),
    judge=judge,
    check=check,
    essential=True,
    requires=(),
)
