"""Mounts that have a unit file of their own instead of a line in fstab."""

import re
from typing import Dict, Optional

from diskscape_agent.host import Host, printable

# Highest precedence first. Units under /run are left out, as they do not outlast a reboot.
_FOLDERS = ("/etc/systemd/system", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system")
_SETTING = re.compile(r"^[ \t]*(What|Where|Type|Options)[ \t]*=(.*)$", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*[#;].*\n?", re.MULTILINE)


def units(host: Host) -> Optional[str]:
    lines = []
    for name, path in sorted(_files(host, "", r".+\.(auto)?mount").items()):
        settings = _settings(host, path)
        if not settings:  # Masked, or a dangling link.
            continue
        for _, drop_in in sorted(_files(host, f"/{name}.d", r".+\.conf").items()):
            settings.update(_settings(host, drop_in))
        lines.append(f"# {printable(path)}\n")
        lines.extend(f"{key}={value}\n" for key, value in settings.items())
    return "".join(lines) or None


def _files(host: Host, subfolder: str, pattern: str) -> Dict[str, str]:
    return {
        name: f"{folder}{subfolder}/{name}"
        for folder in reversed(_FOLDERS)
        for name in host.names(folder + subfolder)
        if re.fullmatch(pattern, name)
    }


def _settings(host: Host, path: str) -> Dict[str, str]:
    text = _COMMENT.sub("", host.read(path) or "").replace("\\\n", " ")
    return {key: value.strip() for key, value in _SETTING.findall(text)}
