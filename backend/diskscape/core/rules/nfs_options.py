"""Data or log on NFS has the wrong version, is mounted soft, or lacks the advised options."""

import re
import shlex
from collections.abc import Mapping

from diskscape.core.fixes.downtime import remount
from diskscape.core.fixes.fstab import CHECK_FSTAB, edit_fstab
from diskscape.core.model import gaps
from diskscape.core.model.areas import DATA_AND_LOG, Area, Database
from diskscape.core.model.levels import Severity, worst
from diskscape.core.model.outcome import Fault, Fix, Outcome, Subject, failed, passed_unless
from diskscape.core.model.volumes import FileSystem
from diskscape.core.model.wording import name_areas
from diskscape.core.policy.model import Setting
from diskscape.core.rules.support.inputs import RuleInput
from diskscape.core.rules.support.rule import Rule
from diskscape.core.rules.support.scope import Scope

BLOCK_BYTES = Setting("nfs-options", "block_bytes", 262144, "The advised rsize and wsize", "lower", 4096, 1 << 20)
TIMEOUT = Setting("nfs-options", "timeo", 600, "The advised time-out, in tenths of a second", least=1)
_FLAGS: dict[Database | None, tuple[str, ...]] = {"hana": ("noatime",), "oracle": ("noatime",), "db2": ("sync",)}
_SMALLEST_TRANSFER = 65536
_VERSION = re.compile(r"^(?:nfsvers=|v(?=\d))")


def judge(inputs: RuleInput, volume: FileSystem, subject: Subject, areas: tuple[Area, ...]) -> Outcome:
    held, guest = volume.areas_with(*DATA_AND_LOG), inputs.host.guest
    by_cluster, entry = guest.cluster_options.get(volume.mount), guest.boot_mounts.get(volume.mount)
    live, at_boot = _by_name(volume.options), _by_name(by_cluster or (entry.options if entry else ()))
    where = " in the cluster's resource" if by_cluster else " in fstab"
    version = _version(live)
    # Asked for 4 alone, mount takes the highest minor version that the server has.
    asked = _version(at_boot) if "minorversion" in at_boot or at_boot.get("vers") != "4" else None
    now, later = _harmful(held, live, version), _harmful(held, at_boot, asked)
    unknown = (version is None and held) or not volume.options
    lacking = [gaps.GUEST_FACT_UNKNOWN("the mount table does not show its NFS options") if unknown else None]
    harmful = later | now
    advice = _departures(inputs, held, live) if version else {}
    wrong = advice | {expected: observed + where * (expected not in now) for expected, (_, observed) in harmful.items()}
    if not wrong:
        return passed_unless(subject, lacking, essential=bool(held))
    first = ["Check that the volume in Azure offers NFS 4.1, or it will not mount again."] * ("vers=4.1" in wrong)
    change = f"set {','.join(wrong)} in place of what contradicts it"
    named = ", ".join(observed for _, observed in harmful.values()) or "other NFS options than advised"
    only_at_boot = later and not now
    # Pacemaker restarts a resource, and all that depends on it, when its parameters change.
    of_cluster = f"In a downtime, change the cluster's resource for {shlex.quote(volume.mount)}: {change}."
    edit = (of_cluster,) if by_cluster else (edit_fstab(volume.mount, change), CHECK_FSTAB)
    fault = Fault(
        severity=worst([severity for severity, _ in harmful.values()] or ["info"]),
        summary=f"{name_areas(held) or volume.mount} {'will be' if only_at_boot else 'is'} mounted with {named}",
        expected=", ".join(wrong),
        observed=", ".join(wrong.values()),
        fix=Fix(edit) if only_at_boot else remount(inputs.host, volume, change, first),
        areas=held or areas,
    )
    return failed(subject, fault, lacking, essential=bool(held))


def _harmful(
    held: tuple[Area, ...], options: Mapping[str, str], version: str | None
) -> dict[str, tuple[Severity, str]]:
    """By what is needed, how bad the option is, and what it is. `held` is the data and log on the volume."""
    found: dict[str, tuple[Severity, str]] = {}
    # Of hard and soft, the last one counts.
    if [name for name in options if name in ("hard", "soft", "softerr")][-1:] not in ([], ["hard"]):
        found["hard"] = "critical" if held else "warning", "soft"
    if not held:
        return found
    takes_3 = all(area.database in ("oracle", "maxdb") for area in held)
    if version and version != "4.1" and not (version == "3" and takes_3):
        found["vers=4.1"] = "critical", f"vers={version}"
    if "noac" in options:
        found["ac"] = "warning", "noac"
    for name in ("rsize", "wsize"):
        if re.fullmatch(r"[1-9]\d{0,9}", given := options.get(name, ""), re.ASCII) and int(given) < _SMALLEST_TRANSFER:
            found[f"{name}={BLOCK_BYTES.default:.0f}"] = "warning", f"{name}={given}"
    return found


def _by_name(options: tuple[str, ...]) -> dict[str, str]:
    """In the order in which each was last given. nfsvers=3 and v3 are vers=3."""
    named: dict[str, str] = {}
    for option in options:
        name, _, value = _VERSION.sub("vers=", option).partition("=")
        named.pop(name, None)
        named[name] = value
    return named


def _version(options: Mapping[str, str]) -> str | None:
    version = options.get("vers") or None
    return f"4.{options.get('minorversion', '0')}" if version == "4" else version


def _departures(inputs: RuleInput, areas: tuple[Area, ...], options: Mapping[str, str]) -> dict[str, str]:
    """What was observed, by what is advised."""
    flags = [flag for area in areas for flag in _FLAGS.get(area.database, ())]
    if not flags:
        return {}
    block = inputs.setting(BLOCK_BYTES, areas)
    advised = {"rsize": block, "wsize": block, "timeo": inputs.setting(TIMEOUT, areas)}
    given = {"timeo": "600", **options}
    return {flag: f"no {flag}" for flag in flags if flag not in options} | {
        f"{name}={value:.0f}": f"{name}={given[name]}" if name in given else f"no {name}"
        for name, value in advised.items()
        if given.get(name) != f"{value:.0f}"
    }


RULE = Rule(
    id="nfs-options",
    version=2,
    title="Wrong NFS options",
    group="File systems and Linux",
    checklist="file-systems",
    fails_when="An SAP volume on NFS has harmful options or lacks the advised ones, as it is mounted or as fstab "
    "or the cluster will mount it.",
    severities={
        "critical": "for data or log with the wrong version, or soft",
        "warning": "for another volume that is soft, and for data or log with noac or transfers under 64 KiB",
        "info": "for the other options",
    },
    why="A soft mount gives up on a write when the server is slow, which can corrupt a database. Microsoft "
    "supports data and log only on NFS 4.1, and for Oracle also on NFS 3. It names no version for MaxDB.",
    cure="Change the options and mount the share again. The volume in Azure must offer the same version.",
    notes=(
        "Microsoft advises rsize, wsize and timeo as below, and noatime for HANA and Oracle. It requires sync for "
        "Db2, and gives no options for ASE.",
    ),
    reference="https://learn.microsoft.com/azure/sap/workloads/hana-vm-operations-netapp",
    settings=(BLOCK_BYTES, TIMEOUT),
    applies_to=Scope(on="shares"),
    judge=judge,
    essential=True,
)
