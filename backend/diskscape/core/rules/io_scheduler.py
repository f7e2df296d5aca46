"""On SLES, a database disk uses an I/O scheduler other than none or noop."""

from collections.abc import Iterator

from diskscape.core.model import gaps
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, failed, not_applicable, not_evaluated, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.wording import name_disks, per_disk
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule


def check(inputs: RuleInput) -> Iterator[Outcome]:
    release, disks = inputs.host.guest.release, inputs.host.database_disks
    wrong = tuple(disk for disk in disks if disk.guest.scheduler not in (None, "none", "noop"))
    if release and not release.is_sles:
        yield not_applicable(HOST, "Microsoft names a scheduler only for SLES")
    elif not inputs.host.installations:
        yield not_applicable(HOST, "it has no database")
    elif not disks and not inputs.host.mounts_gap:
        yield not_applicable(HOST, "no database has a data disk here")
    elif not wrong:
        unknown = not all(disk.guest.scheduler for disk in disks)
        chains = (volume.chain_gap for volume in inputs.host.file_systems if volume.database_areas)
        reason = (
            gaps.GUEST_FACT_UNKNOWN("no file shows the scheduler of each disk: lsblk -o +SCHED does")
            if unknown
            else None
        )
        yield passed_unless(HOST, [reason, inputs.host.mounts_gap, *chains])
    elif release is None:
        yield not_evaluated(HOST, inputs.host.guest.release_gap.so("whether this is SLES is not known"))
    else:
        yield failed(HOST, _fault(inputs, wrong))


def _fault(inputs: RuleInput, wrong: tuple[Disk, ...]) -> Fault:
    steps = (
        "Apply the saptune solution for this database, which sets the scheduler at once and at every boot: "
        "sudo saptune solution list, then sudo saptune solution apply NAME",
        f"Without saptune, write none (noop on SLES 12) to /sys/block/DEVICE/queue/scheduler for {name_disks(wrong)}, "
        "and make it permanent with a udev rule.",
    )
    return Fault(
        severity="warning",
        summary=f"Database disks use an I/O scheduler ({name_disks(wrong)})",
        expected="none or noop",
        observed=per_disk(wrong, lambda disk: disk.guest.scheduler),
        fix=Fix(steps),
        disks=wrong,
        areas=inputs.host.areas_on(wrong),
    )


RULE = Rule(
    id="io-scheduler",
    version=1,
    title="Wrong I/O scheduler",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="On SLES, a database disk uses neither none nor noop. One finding names all such disks of a host.",
    severities={"warning": ""},
    why="Azure orders the I/O itself. A scheduler in the guest only holds requests back, which adds latency.",
    cure="Apply the saptune solution for the database.",
    notes=("On RHEL the tuned profile for SAP decides, and Microsoft names no value.",),
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-operations-storage",
    check=check,
)
