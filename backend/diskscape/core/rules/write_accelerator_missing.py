"""A HANA log disk on Premium SSD v1 lacks Write Accelerator."""

from diskscape.core.model import gaps
from diskscape.core.model.areas import Area
from diskscape.core.model.gaps import Gap
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, passed_unless
from diskscape.core.model.stores import Disk
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_disks
from diskscape.core.rules.support.cache_advice import cache_advice, lacks_write_accelerator
from diskscape.core.rules.support.fixes import change_disks, move_files
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import WITH_SETS, Scope


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    unknown = [inputs.host.gap_of(disk) or _type_gap(disk) for disk in volume.disks if disk.kind != "os"]
    if lacking := tuple(disk for disk in volume.data_disks if lacks_write_accelerator(disk)):
        return failed(subject, _fault(inputs, volume, areas, lacking), unknown)
    return passed_unless(subject, unknown)


def _type_gap(disk: Disk) -> Gap | None:
    unknown = disk.azure and not disk.azure.storage_type and not disk.azure.write_accelerator
    return gaps.AZURE_FACT_UNKNOWN(f"Azure gives no storage type for {disk.label}") if unknown else None


def _fault(inputs: RuleInput, volume: Volume, logs: tuple[Area, ...], lacking: tuple[Disk, ...]) -> Fault:
    if inputs.host.vm.is_m_family or not inputs.host.vm.size:
        expected = "Write Accelerator on every log disk"
        advice = cache_advice(inputs)
        fix = change_disks(inputs, [advice.change(disk) for disk in lacking])
    else:
        expected = f"Premium SSD v2 or Ultra, since {inputs.host.vm.size} has no Write Accelerator"
        fix = move_files(inputs, volume, logs)
    return Fault(
        severity="critical" if inputs.is_production(logs) else "info",
        summary=f"HANA log on Premium SSD without Write Accelerator ({name_disks(lacking)})",
        expected=expected,
        observed="Premium SSD with Write Accelerator off",
        fix=fix,
        disks=lacking,
        source=inputs.host.source,
        areas=logs,
    )


RULE = Rule(
    id="write-accelerator-missing",
    version=2,
    title="HANA log without Write Accelerator",
    why="Every commit waits for the log, and HANA needs log writes under a millisecond. Premium SSD v1 reaches that "
    "only with Write Accelerator, so Microsoft does not support a production log without it.",
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-premium-ssd-v1",
    group="Azure",
    checklist="write-accelerator",
    fails_when="A HANA log disk is Premium SSD v1 without Write Accelerator.",
    severities={"critical": "in production", "info": "elsewhere"},
    cure="On an M-family VM, turn on Write Accelerator. On any other VM, move the log to Premium SSD v2 or Ultra.",
    notes=(
        "Microsoft's storage planning guide calls such a log unsupported. Its Premium SSD guide notes that many "
        "customers run non-production and small systems without it.",
    ),
    applies_to=Scope(("log",), ("hana",), on="disks", kind=WITH_SETS),
    judge=judge,
    disk_mark="No Write Accelerator",
    essential=True,
    judges_untraced=True,
)
