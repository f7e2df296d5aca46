"""What Linux has set for the host and for each disk, from whichever file shows it."""

import re
from collections.abc import Mapping

from diskscape.core.model.gaps import Records
from diskscape.core.model.guest import Guest
from diskscape.core.model.stores import GuestSettings
from diskscape.core.sources.evidence import Evidence
from diskscape.core.sources.parsing import as_int, device_name


def guest_settings(evidence: Evidence) -> dict[str, GuestSettings]:
    """By the kernel's name for the disk."""
    schedulers = {row.name: row.scheduler for row in evidence.block_devices.rows}
    scsi = {device_name(row.node): row.attributes for row in evidence.scsi_devices.rows if row.node}
    sysfs = {row.name: row.attributes for row in evidence.sysfs_disks.rows}
    return {
        name: _settings(name, sysfs.get(name, {}), scsi.get(name, {}), schedulers.get(name))
        for name in schedulers.keys() | scsi.keys() | sysfs.keys()
    }


def _settings(name: str, sysfs: Mapping[str, str], scsi: Mapping[str, str], scheduler: str | None) -> GuestSettings:
    choices = sysfs.get("queue/scheduler", "")
    active = re.search(r"\[([\w-]+)\]", choices)
    timeout = as_int(sysfs.get("device/timeout") or scsi.get("timeout"))
    if timeout is None and (milliseconds := as_int(sysfs.get("queue/io_timeout"))) is not None:
        timeout = milliseconds // 1000
    errors = scsi.get("ioerr_cnt", "")
    return GuestSettings(
        nvme=name.startswith("nvme"),
        # A device that has no scheduler to choose shows a bare "none".
        scheduler=active[1] if active else "none" if choices == "none" else scheduler,
        timeout_seconds=timeout,
        queue_depth=as_int(sysfs.get("device/queue_depth") or scsi.get("queue_depth")),
        state=sysfs.get("device/state") or scsi.get("state") or None,
        error_count=int(errors, 16) if re.fullmatch(r"0x[0-9a-f]{1,16}", errors) else None,
        sector_size=as_int(sysfs.get("queue/logical_block_size") or scsi.get("logical_block_size")),
    )


def guest_of(evidence: Evidence) -> Guest:
    real = {folder.path: folder.real_path for folder in evidence.folders.rows}
    clustered = tuple(entry.mount for entry in evidence.cluster_mounts.rows)
    return Guest(
        kernel=evidence.kernel,
        kernel_gap=evidence.gap_in("uname.txt"),
        release=evidence.release,
        release_gap=evidence.gap_in("os-release.txt"),
        fstab=evidence.fstab,
        boot_mounts={real.get(each.mount, each.mount): each for each in evidence.fstab.rows if each.mount[:1] == "/"},
        cluster_mounts=Records(clustered, evidence.failure_of("pacemaker-filesystems.json")),
        cluster_options={entry.mount: entry.options for entry in evidence.cluster_mounts.rows},
        shows_cluster=bool(evidence.files & {"pacemaker-filesystems.json", "sap-folders.json"}),
        cluster_devices={entry.mount: entry.source for entry in evidence.cluster_mounts.rows},
        boot=evidence.boot,
        sysctl=evidence.sysctl,
        unit_mounts=Records(evidence.systemd_mounts.rows, evidence.failure_of("systemd-mounts.txt")),
        autofs_folders=Records(evidence.autofs_folders.rows, evidence.failure_of("autofs.txt")),
        on_demand=frozenset(mount.mount for mount in evidence.mounts.rows if mount.fs_type == "autofs"),
        interfaces=evidence.interfaces,
        fstrim_jobs=evidence.fstrim_jobs,
        logical_volumes=frozenset((row.vg, row.lv) for row in evidence.lv_rows.rows),
        has_links_by_lun=any(link.path.startswith("data/by-lun/") for link in evidence.links.rows),
    )
