"""The parser of each kind of output that a person can capture by hand."""

from collections.abc import Callable, Mapping
from typing import Any

from diskscape.core.sources.azure.azure_vm import parse_azure_vm, parse_imds
from diskscape.core.sources.azure.shares import parse_netapp
from diskscape.core.sources.capture.outputs import CLUSTER
from diskscape.core.sources.linux.azure_links import parse_azure_links
from diskscape.core.sources.linux.boot import parse_boot
from diskscape.core.sources.linux.df import parse_df
from diskscape.core.sources.linux.fstab import parse_fstab
from diskscape.core.sources.linux.identity import parse_dmi_uuid, parse_hostname, parse_kernel, parse_os_release
from diskscape.core.sources.linux.lsblk import parse_lsblk
from diskscape.core.sources.linux.lsscsi import parse_lsscsi
from diskscape.core.sources.linux.lvs import parse_lvs
from diskscape.core.sources.linux.mdstat import parse_mdstat
from diskscape.core.sources.linux.mount import parse_mount
from diskscape.core.sources.linux.pacemaker import parse_pacemaker
from diskscape.core.sources.linux.sapservices import parse_sapservices
from diskscape.core.sources.linux.sysctl import parse_sysctl

PARSERS: Mapping[str, Callable[[str], Any]] = {
    "lsscsi": parse_lsscsi,
    "lvs": parse_lvs,
    "mount": parse_mount,
    "imds": parse_imds,
    "azure-vm": parse_azure_vm,
    "lsblk": parse_lsblk,
    "azure-links": parse_azure_links,
    "mdstat": parse_mdstat,
    "fstab": parse_fstab,
    "df": parse_df,
    "hostname": parse_hostname,
    "uname": parse_kernel,
    "os-release": parse_os_release,
    "sapservices": parse_sapservices,
    "dmi-uuid": parse_dmi_uuid,
    "azure-netapp": parse_netapp,
    "sysctl": parse_sysctl,
    "boot": parse_boot,
    CLUSTER: parse_pacemaker,
}
