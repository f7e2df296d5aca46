"""boot.txt: what decides whether Linux would start on an NVMe size."""

import re

from diskscape.core.model.guest import BootFact
from diskscape.core.sources.parsing import Parsed, Unreadable, echo_of, parse_lines

_FORMS = {
    "firmware": r"(?P<value>uefi|bios)",
    "drivers": r"(?P<where>\S+)(?P<value>(?: [\w/.-]+)*)",
    "timeout": r"(?P<where>/.*) (?P<value>[0-9]{1,10})",
    "lvm": r"(?P<where>read|filter|global_filter|use_devicesfile|ids)(?:=(?P<value>.*))?",
    "path": r"(?P<where>/.*) (?P<value>/dev/\S*)",
    "udev": r"(?P<where>/.*):(?P<value>[0-9]+)",
    "end": r"(?P<value>boot)",
}
_RULES = "/etc/udev/rules.d/*.rules"
_SCRIPT = (
    "exec 2>/dev/null",
    "test -d /sys/firmware/efi && echo firmware: uefi || echo firmware: bios",
    'for k in $(uname -r) $(ls /boot | sed -n "/^vmlinuz-[1-9]/s/vmlinuz-//p" | sort -V | tail -1)',
    "do l=$(cat /lib/modules/$k/modules.builtin; lsinitrd -k $k) && "
    'echo drivers: $k $(echo "$l" | grep -oE "/(nvme|nvme-core|pci-hyperv)[.]ko") || echo drivers: $k unknown',
    "done",
    'grep -H "^[^#]*io_timeout" /proc/cmdline /boot/grub2/grub.cfg /boot/grub2/grubenv /boot/efi/EFI/*/grub.cfg '
    f"/boot/loader/entries/*.conf {_RULES} /usr/lib/udev/rules.d/*azure*.rules | "
    r'sed -nE "s,^([^:]*):.*(nvme.core.io_timeout=|queue/io_timeout. *= *.)([0-9]+).*,timeout: \1 \3,p"',
    "l=$(lvmconfig --typeconfig full devices) && echo lvm: read",
    r'echo "$l" | sed -nE "s/^\s*((filter|global_filter|use_devicesfile)=)/lvm: \1/p"',
    'echo lvm: ids=$(grep -c "^IDTYPE=sys_" /etc/lvm/devices/system.devices)',
    "for p in /proc/cmdline /var/lib/pacemaker/cib/cib.xml /etc/sysconfig/sbd /etc/crypttab /etc/mdadm.conf "
    "/etc/systemd/system/*.mount",
    r'do grep -v "^\s*#" "$p" | grep -oE "/dev/(sd|disk/)[A-Za-z0-9/_.:-]*" | sed "s,^,path: $p ,"',
    "done",
    f'grep -HnE "^[^#]*(SYMLINK|OWNER|GROUP)" {_RULES} | '
    'grep -E "KERNEL==.sd|==.scsi|scsi_id|ID_SERIAL|ID_WWN|azure/scsi" | cut -d: -f1,2 | sed "s/^/udev: /"',
    # Without root, a file that cannot be read would look like one that names nothing.
    "test $(id -u) = 0 && echo end: boot",
)
BOOT_COMMAND = f"sh -c '{'; '.join(_SCRIPT)}'"
"""It prints what the agent sends."""


def parse_boot(text: str) -> Parsed[BootFact]:
    parsed = parse_lines(text, _fact, ignore=echo_of("sh"))
    if not {"firmware", "drivers", "end"} <= {fact.kind for fact in parsed.records}:
        raise Unreadable("it is not whole, or its command was not run as root")
    return parsed


def _fact(line: str) -> BootFact | None:
    kind, _, rest = line.partition(": ")
    if not (found := re.fullmatch(_FORMS[kind], " ".join(rest.split())) if kind in _FORMS else None):
        return None
    parts = found.groupdict("")
    return BootFact(kind, parts.get("where", ""), parts["value"].strip())
