"""An ASE area that is known to exist has no file system of its own."""

from collections.abc import Iterator
from dataclasses import replace

from diskscape.core.model.areas import Role
from diskscape.core.model.grouping import grouped
from diskscape.core.model.host import AseFolder, Host
from diskscape.core.model.outcome import HOST, Fault, Outcome, Subject, failed, not_applicable, not_evaluated, passed
from diskscape.core.model.volumes import Volume
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule

_ROLES: tuple[Role, ...] = ("system", "temp", "hadr-queue", "backup")


def check(inputs: RuleInput) -> Iterator[Outcome]:
    host = inputs.host
    sids = {each.sid for each in host.installations if each.database == "ase" and not each.passive}
    if not sids:
        yield not_applicable(HOST, "no ASE database runs here")
        return
    by_mount = grouped(host.ase_folders, lambda folder: folder.mount)
    for volume in host.file_systems:
        subject, folders = Subject.of(volume), by_mount.get(volume.mount, [])
        crowded = volume.mount == "/" or len(folders) > 1
        lodgers = [
            folder
            for folder in folders
            if crowded and folder.area.role in _ROLES and folder.area.sid in sids and _lacks_a_mount(host, folder)
        ]
        if "resource" in volume.store_kinds:
            yield not_applicable(subject, "it is on the temporary disk, which on-temporary-disk reports")
        elif lodgers:
            yield failed(subject, _fault(inputs, volume, lodgers))
        elif not host.listing_gap:
            yield passed(subject)
    if host.listing_gap:
        yield not_evaluated(Subject.unseen(), host.listing_gap.so("which folders exist is not known"))


def _lacks_a_mount(host: Host, folder: AseFolder) -> bool:
    return not (folder.is_mount_point or folder.path in host.unmounted or folder.path in host.elsewhere)


def _fault(inputs: RuleInput, volume: Volume, lodgers: list[AseFolder]) -> Fault:
    areas = tuple(replace(folder.area, folder=folder.path) for folder in lodgers)
    names = ", ".join(dict.fromkeys(folder.path.rpartition("/")[2] for folder in lodgers))
    return Fault(
        severity="info",
        summary=f"No separate file system for {names}",
        expected="a file system for each area",
        observed=f"{', '.join(folder.path for folder in lodgers)} on {volume.mount}",
        fix=move_files(inputs, volume, areas),
        areas=areas,
    )


RULE = Rule(
    id="area-not-separated",
    version=2,
    title="ASE area without its own file system",
    group="Layout",
    checklist="areas",
    fails_when="The folder sybsystem, sybsecurity, saptemp, sybtemp, sapdiag, repdata or backups exists and has no "
    "file system of its own. It is reported on the volume that holds the folder.",
    severities={"info": ""},
    why="An area that grows, such as a dump or the HADR queue, can fill the file system that it shares. If that "
    "holds the system databases or the server's own logs, ASE stops.",
    cure="Give each area a logical volume. The small ones can share a disk.",
    notes=(
        "It needs the agent's folder listing.",
        "Microsoft only asks for separate disks for data and log, and lets sybsecurity and saptools share their disks.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/dbms-guide-sapase",
    check=check,
)
