"""Collecting a capture. Each source runs on its own, so one that fails or hangs costs one file."""

from datetime import datetime, timezone
from typing import Callable, Dict, Iterable, NamedTuple, Optional

from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import MAX_FILE_BYTES, Host, printable
from diskscape_agent.isolation import isolated
from diskscape_agent.redact import redact, redact_services, redact_table
from diskscape_agent.sources import (
    Result,
    Substitute,
    asm,
    autofs,
    block,
    boot,
    fstrim,
    imds,
    lvm,
    mounts,
    pacemaker,
    sap_folders,
    sysctl,
    sysfs,
    system,
    systemd_mounts,
)

SOURCES: Dict[str, Callable[[Host], Result]] = {
    "hostname.txt": system.hostname,
    "uname.txt": system.uname,
    "os-release.txt": system.os_release,
    "dmi-uuid.txt": system.dmi_uuid,
    "uptime.txt": system.uptime,
    # Before mount: the walk wakes automounts, and files seen on one that mount missed would seem to be on the OS disk.
    "sap-folders.json": sap_folders.folders,
    "mount.txt": mounts.mount,
    "sapservices.txt": system.sapservices,
    "lsscsi.txt": block.lsscsi,
    "lsblk.json": block.lsblk,
    asm.FILE: asm.headers,
    "lvs.json": lvm.lvs,
    "pvs.json": lvm.pvs,
    "mdstat.txt": block.mdstat,
    "azure-links.txt": block.azure_links,
    "sysfs.json": sysfs.disks,
    "imds.json": imds.metadata,
    "fstab.txt": mounts.fstab,
    "df.txt": mounts.df,
    "sysctl.txt": sysctl.settings,
    "nics.json": sysfs.nics,
    "pacemaker-filesystems.json": pacemaker.filesystems,
    "systemd-mounts.txt": systemd_mounts.units,
    "autofs.txt": autofs.maps,
    "fstrim.txt": fstrim.schedule,
    "boot.txt": boot.facts,
}
FILE_NAMES = frozenset(SOURCES) | {"lsblk.txt", "lvs.txt"}

_REDACTIONS = {
    "fstab.txt": redact_table,
    "sapservices.txt": redact_services,
    **dict.fromkeys(("mount.txt", "df.txt", "systemd-mounts.txt", "autofs.txt"), redact),
}
_MAX_ERROR_LENGTH = 500


class Capture(NamedTuple):
    collected_at: str
    files: Dict[str, str]
    errors: Dict[str, str]

    def add_file(self, name: str, text: str) -> None:
        if len(text) > MAX_FILE_BYTES:
            self.add_error(name, f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        else:
            self.files[name] = _REDACTIONS[name](text) if name in _REDACTIONS else text

    def add_error(self, name: str, why: str) -> None:
        self.errors[name] = redact(printable(why))[:_MAX_ERROR_LENGTH]

    def hostname(self) -> Optional[str]:
        return self.files.get("hostname.txt", "").strip() or None


def timestamp(seconds: Optional[float] = None) -> str:
    moment = datetime.now(timezone.utc) if seconds is None else datetime.fromtimestamp(seconds, timezone.utc)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")  # The server orders reports by it, even within one second.


def collect(host: Host, names: Iterable[str] = SOURCES) -> Capture:
    capture = Capture(timestamp(), {}, {})
    for name in names:
        try:
            result = _read(host, name)
        except (AgentError, OSError) as error:
            capture.add_error(name, describe(error))
            continue
        if isinstance(result, Substitute):
            capture.add_file(result.name, result.text)
            if result.error:
                capture.add_error(name, result.error)
        elif result is not None:
            capture.add_file(name, result)
    return capture


def _read(host: Host, name: str) -> Result:
    source = SOURCES[name]
    if source is sap_folders.folders:  # It isolates each folder itself.
        return source(host)
    return isolated(lambda: source(host), host.timeout)
