"""A managed disk's I/O time-out is too short to outlast Azure's maintenance."""

from collections.abc import Container, Iterator, Mapping

from diskscape.core.model import gaps
from diskscape.core.model.outcome import HOST, Fault, Fix, Outcome, failed, not_applicable, not_evaluated, passed_unless
from diskscape.core.model.stores import AnyDisk, Disk
from diskscape.core.model.wording import name_disks, per_disk
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule

SCSI = Setting("io-timeout", "scsi_seconds", 300, "Shortest time-out of a SCSI disk", most=86400)
NVME = Setting("io-timeout", "nvme_seconds", 240, "Shortest time-out of an NVMe disk", most=86400)


def check(inputs: RuleInput) -> Iterator[Outcome]:
    # An unmapped disk may be the temporary one, whose time-out does not matter.
    serving = set(inputs.host.database_disks)
    disks = [disk for disk in inputs.host.disks if disk.device and (disk.kind in ("os", "data") or disk in serving)]
    least = {disk: inputs.setting(NVME if disk.guest.nvme else SCSI, inputs.host.areas_on([disk])) for disk in disks}
    known = {disk: seconds for disk in disks if (seconds := disk.guest.timeout_seconds) is not None}
    if short := {disk: least[disk] for disk, seconds in known.items() if seconds < least[disk]}:
        yield failed(HOST, _fault(inputs, short))
    elif not disks and inputs.host.disks and all(disk.kind == "other" for disk in inputs.host.disks):
        yield not_applicable(HOST, "it has no Azure disk")
    elif not disks or len(known) < len(disks):
        yield not_evaluated(
            HOST,
            gaps.GUEST_FACT_UNKNOWN(
                "no file shows the time-out of each disk: the agent's do, and lsscsi -lll for SCSI"
            ),
        )
    else:
        yield passed_unless(
            HOST, (inputs.host.gap_of(disk) for disk in inputs.host.disks if _may_be_short(inputs, disk, least))
        )


def _may_be_short(inputs: RuleInput, disk: Disk, judged: Container[Disk]) -> bool:
    least = inputs.setting(NVME if disk.guest.nvme else SCSI)
    return disk.kind == "unmapped" and disk not in judged and (disk.guest.timeout_seconds or 0) < least


def _fault(inputs: RuleInput, short: Mapping[AnyDisk, float]) -> Fault:
    scsi, nvme = (max((s for d, s in short.items() if d.guest.nvme is kind), default=0) for kind in (False, True))
    steps = (
        f"Set OS.RootDeviceScsiTimeout={scsi:.0f} in /etc/waagent.conf, which the Azure agent applies to every SCSI "
        "disk, and restart that agent. Look in /etc/udev/rules.d for a rule that sets another value."
        if scsi
        else "",
        f"Write {nvme * 1000:.0f} to /sys/block/DEVICE/queue/io_timeout for each NVMe disk. To make it permanent, add "
        f"nvme_core.io_timeout={nvme:.0f} to the kernel's command line."
        if nvme
        else "",
    )
    return Fault(
        severity="warning",
        summary=f"The I/O time-out is too short ({name_disks(short)})",
        expected=per_disk(short, lambda disk: f"{short[disk]:g} s or more"),
        observed=per_disk(short, lambda disk: f"{disk.guest.timeout_seconds} s"),
        fix=Fix(tuple(filter(None, steps))),
        disks=tuple(short),
        areas=() if any(disk.kind == "os" for disk in short) else inputs.host.areas_on(short),
    )


RULE = Rule(
    id="io-timeout",
    version=1,
    title="I/O time-out too short",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="The time-out of a managed disk is under 300 s (SCSI) or 240 s (NVMe). One finding names all such "
    "disks of a host.",
    severities={"warning": ""},
    why="Azure can hold I/O while it recovers or maintains its storage. If Linux gives up first, the I/O fails, and "
    "the file system or the database goes down.",
    cure="Set the time-out through the Azure agent (SCSI) or the kernel's command line (NVMe).",
    notes=("These are Azure's defaults for every Linux VM, not figures from SAP.",),
    reference="https://learn.microsoft.com/azure/virtual-machines/enable-nvme-interface",
    settings=(SCSI, NVME),
    check=check,
    requires=(),
)
