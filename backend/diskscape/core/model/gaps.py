"""Evidence that is lacking. Logic reads a gap's code; its sentences are for people, and may be reworded."""

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Gap(NamedTuple):
    code: str
    reason: str
    next_step: str
    """What would close it."""
    about: str = ""
    """Tells apart the gaps of one code, as a file's name or a disk's key does. It never holds a device letter."""
    command: str | None = None
    """What to run for the next step."""
    outputs: tuple[str, ...] = ()
    """The kinds of output that could close it. Those that the host lacks become its command."""

    def __str__(self) -> str:
        return self.reason

    def given(self, lacking: Mapping[str, str]) -> "Gap":
        """`lacking` has the command for each kind of output that the host lacks."""
        if not (commands := [lacking[kind] for kind in self.outputs if kind in lacking]):
            return self
        step = f"{self.next_step} For a capture made by hand, add the output of:"
        return self._replace(next_step=step, command="\n".join(commands), outputs=())

    def so(self, consequence: str) -> "Gap":
        return self._replace(reason=f"{consequence}: {self.reason}")


class GapKind(NamedTuple):
    """Waivers of gaps store the code, so changing one takes a migration. A rule may define kinds of its own."""

    code: str
    next_step: str
    command: str | None = None
    outputs: tuple[str, ...] = ()

    def __call__(self, reason: str, about: str = "") -> Gap:
        return Gap(self.code, reason, self.next_step, about, self.command, self.outputs)


class Records(NamedTuple, Generic[T]):
    rows: tuple[T, ...]
    gap: Gap | None = None
    """Why rows may be missing."""

    @property
    def complete(self) -> bool:
        return self.gap is None


PASTE = "the paste"
"""Stands among a capture's errors if nothing shows that its paste is whole. Such a capture closes no finding."""
COLLECT = "Let the agent report as root. The host's page shows what is wrong with each file."
COLLECT_NOW = "sudo python3 diskscape-agent.pyz collect --output capture.tar.gz"
_SWEEP = (
    "Connect its subscription under Settings, with the rights Microsoft.Compute/virtualMachines/read and "
    "Microsoft.Compute/disks/read, and make sure that its sweeps succeed."
)
_DEVICES = ("lsscsi", "lsblk", "lvs", "mdstat")

NO_GUEST = GapKind(
    "no-guest",
    "Install the agent on this VM, or run this on it and import the capture. Until then, you can confirm the role of "
    "each disk on the host's page.",
    COLLECT_NOW,
)
NO_WINDOWS_GUEST = GapKind(
    NO_GUEST.code,
    "The agent does not run on Windows. Look up each drive's LUN in Disk Management, and confirm the role of each disk "
    "on the host's page in Diskscape. A sign-off needs a waiver for what only Windows can show.",
)
FILE_UNREAD = GapKind("file-unread", COLLECT)
GUEST_FACT_UNKNOWN = GapKind("guest-fact-unknown", COLLECT, COLLECT_NOW)
HOST_TOO_LARGE = GapKind("host-too-large", "Look in the host's evidence to find what is over the limit.")
FOLDER_UNLISTED = GapKind(
    "folder-unlisted", "Make sure that root can list the folder and that its mount responds.", COLLECT_NOW
)
DEVICES_UNKNOWN = GapKind("devices-unknown", COLLECT, COLLECT_NOW, _DEVICES)
DISK_UNMAPPED = GapKind(
    "disk-unmapped",
    "Install the udev rules of azure-vm-utils or of the Azure Linux agent, so that each data disk has a link.",
    "ls -lR /dev/disk/azure",
    ("azure-links", "imds", *_DEVICES),
)
DISK_LOST = GapKind(
    DISK_UNMAPPED.code, "Find out which disk the volume has lost, and follow the fix of that finding.", "sudo pvs"
)
DISK_USE_UNKNOWN = GapKind("disk-use-unknown", COLLECT, COLLECT_NOW, ("lsblk", "lvs"))
AREA_NOT_FOUND = GapKind(
    "area-not-found",
    "Let the agent list SAP's folders as root. If the path is not SAP's usual one, give the mount its role on the "
    "host's page or in the policy; a mount with only the database's client has the role sap. On a passive cluster "
    "node, add the output of sudo cibadmin -Q to the capture.",
    COLLECT_NOW,
    ("lsblk", "fstab"),
)
PARTLY_MOUNTED = GapKind(
    AREA_NOT_FOUND.code,
    "Find out why the cluster has not started that file system, and let the host report again once it has.",
    "sudo crm_mon -1rf",
)
ASM_GROUP_UNKNOWN = GapKind(
    "asm-group-unknown",
    "Let the agent read the ASM headers as root. If a group's name does not show what it holds, give it its role on "
    "the host's page.",
    COLLECT_NOW,
)
ASM_SIGNATURE_UNKNOWN = GapKind(
    ASM_GROUP_UNKNOWN.code,
    "Have udev read the disks again, and let the host report. If the partition is empty, remove it.",
    "sudo udevadm trigger --subsystem-match=block",
)
ASM_DISK_ABSENT = GapKind(
    "asm-disk-absent",
    "Check in the kernel's log whether the disk was lost, and in V$ASM_DISK whether it is missing from a group. If "
    "the disk is new, rescan the host's disks. Then let the host report again.",
    "sudo journalctl -k",
)
STORE_UNKNOWN = GapKind(
    "store-unknown", "Move the files to a managed disk or to NFS on NetApp Files, or correct the role of the mount."
)
FOREIGN_STORE = GapKind(
    "foreign-store", "Declare the kind and the speed of its storage on the host's page. This needs a Diskscape server."
)
SHOW_NETAPP_VOLUMES = (
    "az netappfiles volume show --output json --ids $(az resource list --resource-type "
    "Microsoft.NetApp/netAppAccounts/capacityPools/volumes --query '[].id' --output tsv)"
)
SHARE_UNKNOWN = GapKind(
    "share-unknown",
    "If it is on NetApp Files, connect that subscription and grant the role in deploy/azure/role.json, which has "
    "Microsoft.NetApp/netAppAccounts/capacityPools/volumes/read, or add the list of volumes to the capture. For "
    "another NFS server, declare its kind and speed on the host's page.",
    SHOW_NETAPP_VOLUMES,
)
SHARE_SPEED_UNKNOWN = SHARE_UNKNOWN._replace(
    next_step="List the volumes again with a current Azure CLI and without --query, or let the server sweep their "
    "subscription. In a pool with manual QoS, the speed does not follow from size and service level."
)
NOT_MOUNTED = GapKind(
    "not-mounted",
    "Do not mount it over files that are in use. Follow the fix of its finding, or take it out of fstab. Then let the "
    "host report again.",
    "findmnt",
)
AZURE_UNKNOWN = GapKind("azure-unknown", _SWEEP, outputs=("imds",))
ARM_UNREAD = GapKind("arm-unread", _SWEEP)
AZURE_FACT_UNKNOWN = GapKind("azure-fact-unknown", _SWEEP, outputs=("imds", "azure-vm"))
AWAITING_ARM = GapKind("awaiting-arm", "Wait until Azure has been read again.")
AWAITING_REPORTS = GapKind("awaiting-reports", "Wait for the next reports of each of the system's hosts.")
VM_LIMIT_UNKNOWN = GapKind(
    "vm-limit-unknown", "Have an administrator add the VM size's limits to the policy, under vm_sizes."
)
DISK_LIMIT_UNKNOWN = GapKind("disk-limit-unknown", _SWEEP)
BENCHMARK_INVALID = GapKind("benchmark-invalid", "Run the benchmark again.")
