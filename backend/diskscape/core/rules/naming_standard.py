"""The name of a volume group or a logical volume does not match the policy's patterns."""

import shlex
from fnmatch import fnmatchcase

from diskscape.core.fixes.downtime import in_downtime
from diskscape.core.model.areas import ROLE_NAMES, Area, Role
from diskscape.core.model.outcome import (
    Downtime,
    Fault,
    Outcome,
    Subject,
    failed,
    not_applicable,
    not_evaluated,
    passed,
)
from diskscape.core.model.volumes import Volume
from diskscape.core.policy.patterns import with_sid
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

Names = tuple[str, ...]
# ASE role -> the patterns for its volume group, and for its logical volume.
ASE_NAMES: dict[Role, tuple[Names, Names]] = {
    "home": (("vg_ase",), ("lv_ase{SID}",)),
    "data": (("vg_sapdata",), ("lv_sapdata{SID}_[0-9]*",)),
    "log": (("vg_saplog",), ("lv_saplog{SID}_[0-9]*",)),
    "system": (("vg_asedata",), ("lv_asesyst{SID}", "lv_asesec{SID}", "lv_asediag{SID}")),
    "temp": (("vg_asedata", "vg_saptemp"), ("lv_saptemp{SID}", "lv_asetemp{SID}")),
    "hadr-queue": (("vg_asehadr",), ("lv_repdata{SID}",)),
    "backup": (("vg_backups",), ("lv_backups{SID}",)),
}


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    # A volume is named after its mount point, not after the folders that also lie on it.
    standards = {area: _standard(inputs, area) for area in areas if not area.folder}
    standards = {area: standard for area, standard in standards.items() if any(standard)}
    if not standards:
        return not_applicable(subject, "the policy has no pattern for its role")
    if volume.is_misplaced:
        return not_applicable(subject, "it is on the OS disk or the temporary disk, whose names are Linux's own")
    if not volume.vg or not volume.lv:
        gap = volume.chain_gap
        return not_evaluated(subject, gap) if gap else not_applicable(subject, "it is not an LVM volume")
    if any(_fits(volume.vg, groups) and _fits(volume.lv, names) for groups, names in standards.values()):
        return passed(subject)
    area, (groups, names) = next(iter(standards.items()))
    rename = (
        f"Rename {shlex.quote(f'{volume.vg}/{volume.lv}')} with vgrename and lvrename, and change every mention of "
        "the old names in /etc/fstab and in the cluster. A group's new name applies to all its volumes. If the name "
        "is your standard, add it to the policy instead."
    )
    fault = Fault(
        severity="info",
        summary=f"{volume.vg}/{volume.lv} is not named by the standard",
        expected=f"{' or '.join(groups or [volume.vg])} / {' or '.join(names or [volume.lv])}",
        observed=f"{volume.vg} / {volume.lv}",
        fix=in_downtime(inputs.host, Downtime(while_stopped=(rename,))),
        areas=(area,),
    )
    return failed(subject, fault)


def _standard(inputs: RuleInput, area: Area) -> tuple[Names, Names]:
    groups, names = ASE_NAMES.get(area.role, ((), ())) if area.database == "ase" else ((), ())
    policy = inputs.policy.of(area.sid)
    groups, names = policy.for_area("vg_names", area) or groups, policy.for_area("lv_names", area) or names
    return tuple(with_sid(each, area.sid) for each in groups), tuple(with_sid(each, area.sid) for each in names)


def _fits(name: str, patterns: Names) -> bool:
    return not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)


RULE = Rule(
    id="naming-standard",
    version=1,
    title="Name outside the standard",
    group="Layout",
    checklist="striping",
    fails_when="The name of a volume group or a logical volume does not match the policy's patterns.",
    severities={"info": ""},
    why="A name that shows the role keeps people from extending or detaching the wrong disk, and lets scripts check a "
    "host by its names.",
    cure="Rename the volume, or put your own patterns in the policy.",
    notes=("Only ASE has default patterns. They are a convention, not a rule of Microsoft or SAP.",),
    table=(
        ("ASE role", "Volume group", "Logical volume"),
        *((ROLE_NAMES[role], ", ".join(groups), ", ".join(names)) for role, (groups, names) in ASE_NAMES.items()),
    ),
    reference="https://www.it-implementor.co.uk",
    applies_to=Scope(on="disks"),
    judge=judge,
)
