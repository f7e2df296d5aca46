"""The automounter's master map and the file maps that it names. Program maps are neither run nor read."""

import os
import re
from typing import Dict, List, Optional

from diskscape_agent.host import Host, printable
from diskscape_agent.redact import redact_table

_MASTERS = ("/etc/auto.master", "/etc/autofs/auto.master", "/usr/etc/auto.master")
_MAP = re.compile(r"(?:(?P<type>\w+)(?:,\w+)?:)?(?P<name>.*)")


def maps(host: Host) -> Optional[str]:
    found: Dict[str, str] = {}
    for master in _MASTERS:
        _add(host, master, True, found)
        if found:
            break
    return "".join(f"# {printable(path)}\n{text}" for path, text in found.items()) or None


def _add(host: Host, path: str, is_master: bool, found: Dict[str, str]) -> None:
    location = host.locate(path)
    if path in found or not os.path.isfile(location):
        return
    if not is_master and os.stat(location).st_mode & 0o111:  # autofs runs a map that is executable.
        return
    found[path] = redact_table(host.require(path).replace("\\\n", ""))
    for line in found[path].splitlines():
        words = line.split()
        if words and words[0].startswith("+"):
            for included in _paths(host, words[0][1:]):
                _add(host, included, is_master, found)
        elif is_master and len(words) > 1:
            for named in _paths(host, words[1]):
                _add(host, named, False, found)


def _paths(host: Host, reference: str) -> List[str]:
    match = _MAP.fullmatch(reference)
    if match is None or match.group("type") not in (None, "file", "dir"):
        return []
    path = os.path.join("/etc", match.group("name"))
    if match.group("type") == "dir":
        return [os.path.join(path, name) for name in host.names(path) if name.endswith(".autofs")]
    return [path]
