"""The agent's systemd units. deploy/systemd/ shows them with the default paths, and a test keeps it in step."""

import re
from typing import Sequence

FOLDER = "/etc/systemd/system"
SERVICE_NAME = "diskscape-agent.service"
TIMER_NAME = "diskscape-agent.timer"
SAMPLER_NAME = "diskscape-sampler.service"

_SERVICE = """\
# Written by 'diskscape-agent enrol' and 'upgrade'. Put your own changes in a drop-in.
[Unit]
Description=Report this host's disk layout to Diskscape
Wants=network-online.target
After=network-online.target

[Service]
Type=oneshot
ExecStart={command}
TimeoutStartSec=14min
TimeoutStopSec=10s
Nice=10
MemoryMax=512M
UMask=0077

# Do not add PrivateTmp, ProtectSystem, ProtectHome or the like: they give the
# service its own view of the mounts, and the agent would report that view.
# ProtectClock and PrivateDevices would hide the disks from LVM.
NoNewPrivileges=yes
# LVM needs CAP_SYS_ADMIN to ask the device mapper; the other two open SAP's folders and the cluster's socket.
CapabilityBoundingSet=CAP_SYS_ADMIN CAP_DAC_READ_SEARCH CAP_DAC_OVERRIDE
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
LockPersonality=yes
MemoryDenyWriteExecute=yes
SystemCallArchitectures=native
SystemCallFilter=~@clock @cpu-emulation @debug @module @mount @obsolete @raw-io @reboot @swap
SystemCallErrorNumber=EPERM
"""
TIMER = """\
# Written by 'diskscape-agent enrol' and 'upgrade'. Put your own changes in a drop-in.
[Unit]
Description=Report to Diskscape every 15 minutes

[Timer]
# In local time, since systemd before 228 refuses a zone.
OnCalendar=*-*-* *:00/15:00
# For the hour that the calendar skips when summer time ends.
OnUnitActiveSec=20min
RandomizedDelaySec=5min
AccuracySec=1s

[Install]
WantedBy=timers.target
"""
_SAMPLER = """\
# Written by 'diskscape-agent enrol' and 'upgrade'. Put your own changes in a drop-in.
[Unit]
Description=Sample this host's disk load for Diskscape

[Service]
ExecStart={command}
Restart=always
RestartSec=30s
MemoryMax=64M
TasksMax=4
UMask=0077

# A user that exists only while the service runs, and can write only to this folder.
User=diskscape-sampler
DynamicUser=yes
StateDirectory=diskscape-sampler
StateDirectoryMode=0700
CapabilityBoundingSet=
NoNewPrivileges=yes

# The host's mounts and unmounts reach the service's own view, so it sees new NFS mounts and keeps no volume busy.
# Do not add MountFlags=private, which ends that. ProtectHome=yes would hide NFS mounts under /home,
# PrivateDevices the links that give the LUNs, and ProcSubset the counters.
ProtectSystem=strict
ProtectHome=read-only
ProtectKernelTunables=yes
ProtectKernelModules=yes
ProtectControlGroups=yes
DevicePolicy=closed

PrivateNetwork=yes
IPAddressDeny=any
RestrictAddressFamilies=AF_UNIX
RestrictNamespaces=yes
RestrictRealtime=yes
LockPersonality=yes
MemoryDenyWriteExecute=yes
SystemCallArchitectures=native
SystemCallFilter=~@clock @cpu-emulation @debug @module @mount @obsolete @raw-io @reboot @swap
SystemCallFilter=~@network-io @privileged @resources
SystemCallErrorNumber=EPERM

[Install]
WantedBy=multi-user.target
"""


def service(command: Sequence[str]) -> str:
    return _SERVICE.format(command=command_line(command))


def sampler(command: Sequence[str]) -> str:
    return _SAMPLER.format(command=command_line(command))


def command_line(words: Sequence[str]) -> str:
    return " ".join(_quoted(word) for word in words)


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w./-]+", word):
        return word
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"), ("$", "$$")):
        word = word.replace(special, escaped)
    return f'"{word}"'
