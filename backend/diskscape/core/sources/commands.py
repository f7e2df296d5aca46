"""The commands that make a capture by hand."""

import shlex
from typing import NamedTuple

from diskscape.core.model.gaps import SHOW_NETAPP_VOLUMES
from diskscape.core.sources.capture.cluster import FILE_SYSTEMS_XPATH
from diskscape.core.sources.capture.outputs import CLUSTER
from diskscape.core.sources.capture.transcript import BLOCK_PROMPT
from diskscape.core.sources.linux.boot import BOOT_COMMAND


class Source(NamedTuple):
    kind: str
    command: str
    adds: str
    needed: bool = False
    needs_root: bool = False
    on_the_vm: bool = True

    @property
    def typed(self) -> str:
        return f"sudo {self.command}" if self.needs_root else self.command


SOURCES = (
    Source("lsscsi", "lsscsi -lll", "Each disk's SCSI address or NVMe namespace, which gives its LUN", needed=True),
    Source(
        "lvs",
        "lvs -a --segments --units b "
        "-o vg_name,lv_name,lv_size,segtype,stripes,stripe_size,seg_start,seg_size,devices,pool_lv",
        "The disks and stripes of each LVM volume",
        needed=True,
        needs_root=True,
    ),
    Source("mount", "mount", "What is mounted where, and with which options", needed=True),
    Source(
        "imds",
        'curl -sS -m 10 --noproxy "*" -H Metadata:true '
        '"http://169.254.169.254/metadata/instance/compute?api-version=2021-12-13"',
        "The VM's size, and each disk's cache setting, type and size",
        needed=True,
    ),
    Source(
        "azure-vm",
        "az vm show --resource-group GROUP --name VM --output json",
        "The same from Azure Resource Manager, in place of the metadata or to confirm it",
        needed=True,
        on_the_vm=False,
    ),
    Source(
        "lsblk",
        "lsblk -P -b -o NAME,KNAME,PKNAME,TYPE,SIZE,FSTYPE,UUID,MOUNTPOINT,HCTL,VENDOR,MODEL,SCHED,LABEL",
        "Encrypted and multipath devices, unused disks and the I/O scheduler",
        needs_root=True,
    ),
    Source("azure-links", "ls -lR /dev/disk/azure", "Each disk's LUN, as Azure's own udev rules name it"),
    Source("mdstat", "cat /proc/mdstat", "The members and chunk size of md arrays"),
    Source("fstab", "cat /etc/fstab", "What will be mounted after a reboot"),
    Source("df", "df -PT -B1", "Used space", needs_root=True),
    Source("hostname", "hostname", "The host's name"),
    Source("uname", "uname -a", "The kernel, which decides the valid mount options"),
    Source("os-release", "cat /etc/os-release", "The distribution and its release"),
    Source("sapservices", "cat /usr/sap/sapservices", "The SAP instances and their SIDs", needs_root=True),
    Source("dmi-uuid", "cat /sys/class/dmi/id/product_uuid", "Proof of which VM this is", needs_root=True),
    Source(
        "azure-netapp",
        SHOW_NETAPP_VOLUMES,
        "The throughput, size and zone of the subscription's NetApp Files volumes",
        on_the_vm=False,
    ),
    Source(
        CLUSTER,
        f"cibadmin -Q --xpath '{FILE_SYSTEMS_XPATH}'",
        "The file systems that a cluster mounts, and nothing of its fencing",
        needs_root=True,
    ),
    Source(
        "sysctl",
        "sysctl -e net.core.rmem_max net.core.wmem_max net.core.netdev_max_backlog net.ipv4.tcp_rmem net.ipv4.tcp_wmem "
        "net.ipv4.tcp_slow_start_after_idle net.ipv4.tcp_no_metrics_save net.ipv4.tcp_moderate_rcvbuf "
        "net.ipv4.tcp_window_scaling net.ipv4.tcp_sack net.ipv4.tcp_timestamps "
        "sunrpc.tcp_slot_table_entries sunrpc.tcp_max_slot_table_entries",
        "The kernel's settings for NetApp Files",
    ),
    Source("boot", BOOT_COMMAND, "Whether Linux would start on an NVMe size", needs_root=True),
)


def command_block() -> str:
    """One command for any shell, so that sudo asks once and swallows none of the pasted lines."""
    steps = [f"show {shlex.quote(source.command)}" for source in SOURCES if source.on_the_vm]
    return "\n".join(
        [
            "sudo sh <<\\END",
            "export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin",
            f"""show() {{ printf '\\n{BLOCK_PROMPT} %s\\n' "$1"; sh -c "$1" 2>&1 </dev/null | cat; }}""",
            *steps,
            "show exit",
            "END",
            "",
        ]
    )
