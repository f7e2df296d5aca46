"""A capture, parsed. Absent, unreadable and partly read files stay distinguishable."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import digits
from typing import Any, NamedTuple, TypeVar

from diskscape.core.model import gaps
from diskscape.core.model.azure import AzureShare, AzureVm, vm_ids_for
from diskscape.core.model.gaps import PASTE, Gap, Records
from diskscape.core.model.guest import BootFact, Interface, Mount, Release
from diskscape.core.sources.azure.azure_vm import completed, parse_azure_vm, parse_imds, shares_no_disk
from diskscape.core.sources.azure.shares import parse_netapp
from diskscape.core.sources.benchmarks.bench import parse_bench
from diskscape.core.sources.capture import MAX_LINES, Capture, count_lines
from diskscape.core.sources.capture.outputs import BENCHMARK_INDEX, KIND_OF_FILE, is_load_file
from diskscape.core.sources.capture.text import normalise, printable
from diskscape.core.sources.commands import SOURCES
from diskscape.core.sources.linux.asm import AsmHeader, parse_asm_headers
from diskscape.core.sources.linux.autofs import parse_autofs
from diskscape.core.sources.linux.azure_links import AzureLink, parse_azure_links
from diskscape.core.sources.linux.boot import parse_boot
from diskscape.core.sources.linux.df import Usage, dead_mounts, parse_df
from diskscape.core.sources.linux.fstab import parse_fstab
from diskscape.core.sources.linux.fstrim import parse_fstrim
from diskscape.core.sources.linux.identity import parse_dmi_uuid, parse_hostname, parse_kernel, parse_os_release
from diskscape.core.sources.linux.lsblk import BlockDevice, parse_lsblk
from diskscape.core.sources.linux.lsscsi import ScsiDevice, parse_lsscsi
from diskscape.core.sources.linux.lvs import LvRow, parse_lvs
from diskscape.core.sources.linux.mdstat import MdArray, parse_mdstat
from diskscape.core.sources.linux.mount import parse_mount
from diskscape.core.sources.linux.nics import parse_nics
from diskscape.core.sources.linux.pacemaker import parse_pacemaker
from diskscape.core.sources.linux.sap_folders import SapFolder, parse_sap_folders
from diskscape.core.sources.linux.sapservices import SapInstance, parse_sapservices
from diskscape.core.sources.linux.sysctl import parse_sysctl
from diskscape.core.sources.linux.sysfs import SysfsDisk, parse_sysfs
from diskscape.core.sources.linux.systemd_mounts import parse_systemd_mounts
from diskscape.core.sources.parsing import Parsed, Unreadable

T = TypeVar("T")
_LONGEST_REASON = 500


class Evidence(NamedTuple):
    hostname: str | None
    kernel: str | None
    release: Release | None
    mounts: Records[Mount]
    fstab: Records[Mount]
    cluster_mounts: Records[Mount]
    usage: Records[Usage]
    dead_mounts: Mapping[str, str]
    block_devices: Records[BlockDevice]
    scsi_devices: Records[ScsiDevice]
    sysfs_disks: Records[SysfsDisk]
    lv_rows: Records[LvRow]
    md_arrays: Records[MdArray]
    links: Records[AzureLink]
    folders: Records[SapFolder]
    instances: Records[SapInstance]
    interfaces: Records[Interface]
    systemd_mounts: Records[str]
    autofs_folders: Records[str]
    fstrim_jobs: Records[str]
    asm_headers: Records[AsmHeader]
    sysctl: Records[tuple[str, str]]
    boot: Records[BootFact]
    netapp: Records[AzureShare]
    imds: AzureVm | None
    arm: AzureVm | None
    problems: Mapping[str, str]
    """What is wrong with each file that could not be collected or read in full."""
    files: frozenset[str]
    """The names of those that came, or were tried."""

    @property
    def has_guest(self) -> bool:
        """Whether any of it shows the VM's configuration from inside."""
        return not all(map(is_load_file, self.files - {"azure-vm.json", "azure-netapp.json", PASTE}))

    def set_aside(self, gap: Gap) -> "Evidence":
        """As if no list of devices, mounts or folders could be read."""
        emptied: dict[str, Any] = {
            name: Records((), gap) for name, value in self._asdict().items() if isinstance(value, Records)
        }
        return self._replace(**emptied)

    def gap_in(self, name: str) -> Gap:
        return _file_gap(name, self.problems)

    @property
    def lacking(self) -> dict[str, str]:
        """The command for each kind of output that is absent or was not read in full."""
        whole = {KIND_OF_FILE.get(name) for name in self.files - self.problems.keys()}
        lacks_columns = {"lsblk"} if not any(row.fs_type for row in self.block_devices.rows) else set()
        return {each.kind: each.typed for each in SOURCES if each.kind not in whole - lacks_columns}

    def failure_of(self, *names: str) -> Gap | None:
        """Unlike a file that is merely absent, one that was tried and failed."""
        return next((self.gap_in(name) for name in names if name in self.problems), None)


@dataclass(frozen=True)
class MachineIdentity:
    dmi_uuid: str | None
    resource_id: str | None


def read_evidence(capture: Capture) -> Evidence:
    files = _Reader(capture)
    _, imds, arm = _read_vm(files)
    files.value(parse_bench, BENCHMARK_INDEX)  # Its runs are stored apart, but a fault in it belongs with the others.
    return Evidence(
        hostname=files.value(parse_hostname, "hostname.txt"),
        kernel=files.value(parse_kernel, "uname.txt"),
        release=files.value(parse_os_release, "os-release.txt"),
        mounts=files.records(parse_mount, "mount.txt"),
        fstab=files.records(parse_fstab, "fstab.txt"),
        cluster_mounts=files.records(parse_pacemaker, "pacemaker-filesystems.json"),
        usage=files.records(parse_df, "df.txt"),
        dead_mounts=dead_mounts(f"{capture.files.get('df.txt', '')}\n{capture.errors.get('df.txt', '')}"),
        block_devices=files.records(parse_lsblk, "lsblk.json", "lsblk.txt"),
        scsi_devices=files.records(parse_lsscsi, "lsscsi.txt"),
        sysfs_disks=files.records(parse_sysfs, "sysfs.json"),
        lv_rows=files.records(parse_lvs, "lvs.json", "lvs.txt"),
        md_arrays=files.records(parse_mdstat, "mdstat.txt"),
        links=files.records(parse_azure_links, "azure-links.txt"),
        folders=files.records(parse_sap_folders, "sap-folders.json"),
        instances=files.records(parse_sapservices, "sapservices.txt"),
        interfaces=files.records(parse_nics, "nics.json"),
        systemd_mounts=files.records(parse_systemd_mounts, "systemd-mounts.txt"),
        autofs_folders=files.records(parse_autofs, "autofs.txt"),
        fstrim_jobs=files.records(parse_fstrim, "fstrim.txt"),
        asm_headers=files.records(parse_asm_headers, "asm-headers.json"),
        sysctl=files.records(parse_sysctl, "sysctl.txt"),
        boot=files.records(parse_boot, "boot.txt"),
        netapp=files.records(parse_netapp, "azure-netapp.json"),
        imds=imds,
        arm=arm,
        problems=files.problems,
        files=frozenset({*capture.files, *capture.errors}),
    )


def _read_vm(files: "_Reader") -> tuple[str | None, AzureVm | None, AzureVm | None]:
    """The DMI UUID, the metadata, and ARM's description unless it is of another VM."""
    dmi_uuid = files.value(parse_dmi_uuid, "dmi-uuid.txt")
    imds, arm = files.value(parse_imds, "imds.json"), files.value(parse_azure_vm, "azure-vm.json")
    is_part = arm and not (arm.resource_id and arm.size and arm.data_disks is not None)
    host = files.value(parse_hostname, "hostname.txt") if arm and not imds else None
    if arm and (_is_another_vm(arm, imds, dmi_uuid, host) or (is_part and imds and shares_no_disk(arm, imds))):
        files.problems["azure-vm.json"] = f"was ignored: it describes another VM, {arm.name or 'with other disks'}"
        arm = None
    elif arm and imds and is_part:
        arm = completed(arm, imds)
    return dmi_uuid, imds, arm


def _is_another_vm(arm: AzureVm, imds: AzureVm | None, dmi_uuid: str | None, host: str | None) -> bool:
    if imds and imds.resource_id and arm.resource_id:
        return imds.resource_id != arm.resource_id
    if dmi_uuid and arm.vm_id:
        return arm.vm_id not in vm_ids_for(dmi_uuid)
    return bool(host and arm.name and _is_sibling(arm.name, host.partition(".")[0]))


def _is_sibling(vm: str, host: str) -> bool:
    """A VM may have any name, but db02 is not db01. The nodes of one system have the same LUNs."""
    stem = host.rstrip(digits)
    numbers = re.findall(rf"(?i)(?<![a-z0-9]){re.escape(stem)}(\d+)(?![a-z0-9])", vm) if "" != stem != host else []
    return bool(numbers) and host[len(stem) :].lstrip("0") not in (each.lstrip("0") for each in numbers)


def read_identity(capture: Capture) -> MachineIdentity:
    dmi_uuid, imds, arm = _read_vm(_Reader(capture))
    vm = imds or arm
    return MachineIdentity(dmi_uuid, vm.resource_id if vm else None)


def _file_gap(name: str, problems: Mapping[str, str]) -> Gap:
    gap = gaps.FILE_UNREAD(f"{name} {problems.get(name, 'is missing')}", name)
    return (
        gap._replace(outputs=(KIND_OF_FILE[name],)) if name in KIND_OF_FILE else gap._replace(command=gaps.COLLECT_NOW)
    )


class _Reader:
    def __init__(self, capture: Capture) -> None:
        self.files = capture.files
        self.problems = {
            printable(name): (
                "" if name == PASTE else "is incomplete: " if name in self.files else "could not be collected: "
            )
            + printable(why[:_LONGEST_REASON])
            for name, why in capture.errors.items()
        }

    def value(self, parse: Callable[[str], T], name: str) -> T | None:
        if name not in self.files:
            return None
        try:
            if count_lines(self.files[name]) > MAX_LINES:
                raise Unreadable(f"it has more than {MAX_LINES} lines")
            return parse(normalise(self.files[name]))
        except Unreadable as error:
            self.problems.setdefault(name, f"is unreadable: {error}")
            return None

    def records(self, parse: Callable[[str], Parsed[T]], *names: str) -> Records[T]:
        """The records of the first of `names` that can be read."""
        for name in names:
            if parsed := self.value(parse, name):
                if parsed.problems:
                    self.problems.setdefault(name, f"was read only in part: {parsed.problems[0]}")
                return Records(parsed.records, _file_gap(name, self.problems) if name in self.problems else None)
        name = next((name for name in names if name in self.problems), names[0])
        return Records((), _file_gap(name, self.problems))
