"""The stripe size of a data or log volume does not suit its database."""

from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, Area
from diskscape.core.model.levels import Severity, worst
from diskscape.core.model.outcome import Fault, Outcome, Subject, failed, not_applicable, not_evaluated, passed
from diskscape.core.model.volumes import Volume
from diskscape.core.model.wording import name_areas
from diskscape.core.rules.support.fixes import move_files
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope, data_and_log
from diskscape.core.rules.support.stripes import (
    ASE_DATA_MAX,
    ASE_DATA_MIN,
    ASE_LOG_ADVISED,
    ASE_LOG_MAX,
    EXACT,
    advised_stripe_kib,
)

# What Microsoft's deployment framework builds.
_FRAMEWORK_ASE_DATA_KIB = 256


def judge(inputs: RuleInput, volume: Volume, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    if volume.source in _shared_by_data_and_log(inputs):
        return not_applicable(subject, "it holds both data and log, which no one stripe size suits")
    if not volume.stripe_sets:
        gap = volume.striping_gap
        return not_evaluated(subject, gap) if gap else not_applicable(subject, "it is not striped")
    # A later segment that differs is stripe-broken's to report.
    first = volume.stripe_sets[0]
    if not first.stripe_size:
        return not_evaluated(
            subject,
            gaps.DEVICES_UNKNOWN("no file shows its stripe size: lvs -o +stripe_size does, and /proc/mdstat for md"),
        )
    kib = first.stripe_size / 1024
    verdicts = {area: verdict for area in areas if (verdict := _verdict(inputs, area, kib))}
    if not verdicts:
        return passed(subject)
    fault = Fault(
        severity=worst(severity for severity, _ in verdicts.values()),
        summary=f"{name_areas(verdicts)} has stripes of {kib:g} KiB",
        expected=" and ".join(dict.fromkeys(expected for _, expected in verdicts.values())),
        observed=f"{kib:g} KiB",
        fix=move_files(inputs, volume, list(verdicts)),
        disks=first.disks,
        areas=tuple(verdicts),
    )
    return failed(subject, fault)


@once_per_host
def _shared_by_data_and_log(inputs: RuleInput) -> set[str]:
    return {
        source
        for source, volumes in inputs.host.by_source.items()
        if len({area.role for volume in volumes for area in data_and_log(volume)}) > 1
    }


def _verdict(inputs: RuleInput, area: Area, kib: float) -> tuple[Severity, str] | None:
    advised = advised_stripe_kib(inputs, area)
    if area.database != "ase":
        return None if kib == advised else ("warning", f"{advised:g} KiB")
    if area.role == "data":
        least = inputs.setting(ASE_DATA_MIN, [area])
        severity: Severity = "info" if advised < kib <= _FRAMEWORK_ASE_DATA_KIB else "warning"
        return None if least <= kib <= advised else (severity, f"{least:g} to {advised:g} KiB")
    if kib <= advised:
        return None
    return "warning" if kib > inputs.setting(ASE_LOG_MAX, [area]) else "info", f"at most {advised:g} KiB"


RULE = Rule(
    id="stripe-size",
    version=2,
    title="Unsuitable stripe size",
    group="Layout",
    checklist="striping",
    fails_when="The stripe of ASE data is outside 64 to 128 KiB, that of an ASE log is over 32 KiB, or that of HANA "
    "or Db2 is not 256 KiB for data and 64 KiB for a log.",
    severities={"warning": "", "info": "for ASE data up to 256 KiB, and an ASE log up to 64 KiB"},
    why="A request that is larger than the stripe is split, and each piece counts against the IOPS limits. With a "
    "stripe that is too large, a run of small writes stays on one disk.",
    cure="Move the files to a volume with the right stripe size.",
    notes=(
        "For ASE, Microsoft calls 128 KiB a starting point, and its own deployment framework uses 256 KiB for data "
        "and 64 KiB for the log. If those do better in your tests, raise the settings below.",
        "Microsoft gives no figure for Oracle and MaxDB, so they are not checked.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-operations-storage",
    settings=(ASE_DATA_MIN, ASE_DATA_MAX, ASE_LOG_MAX, ASE_LOG_ADVISED, *EXACT.values()),
    applies_to=Scope(DATA_AND_LOG, ("ase", "hana", "db2"), on="data disks"),
    judge=judge,
)
