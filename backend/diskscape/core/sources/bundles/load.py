"""Takes the recordings of load from a bundle, as the files io/* of its capture."""

import re
from typing import NamedTuple

from diskscape.core.sources.bundles.members import Member
from diskscape.core.sources.capture import MAX_BYTES
from diskscape.core.sources.capture.outputs import LOAD_FOLDER

FOLDERS = ("sos_commands/sar", "var/log/sa", "var/log/sysstat", "sar", LOAD_FOLDER)
_MEMBER = re.compile(
    rf"(?:\./)?((?:[^/]*/){{0,4}}?)(?:(?:{'|'.join(FOLDERS)})/(sar\d{{2,8}})|{LOAD_FOLDER}/([\w.-]{{1,80}})"
    r"|(?:sos_commands/[^/]+/)?(iostat[\w.-]{0,80}))"
)
_OF_DISKS = re.compile(rb"\s*(?:Linux |.*\s(?:DEV|RESTART)\b)")
_LARGEST_SAR, _MOST_KEPT, _MOST_FILES = 4 * MAX_BYTES, MAX_BYTES // 2, 62


class _Taken(NamedTuple):
    modified: float
    name: str
    top: str
    data: bytes


class Recordings:
    """It keeps the newest that fit in half a capture, so that a month of sar never makes a bundle too large."""

    def __init__(self) -> None:
        self._taken: list[_Taken] = []

    def offer(self, member: Member) -> None:
        if not (member.read and (found := _MEMBER.fullmatch(member.path))):
            return
        data = _of_disks(member.read(_LARGEST_SAR)) if found[2] else member.read(_MOST_KEPT + 1)
        if 0 < len(data) <= _MOST_KEPT:
            self._taken.append(_Taken(member.modified, found[2] or found[3] or found[4], found[1], data))
            self._taken.sort(reverse=True)
        while len(self._taken) > _MOST_FILES or sum(len(each.data) for each in self._taken) > _MOST_KEPT:
            self._taken.pop()

    def files(self, top: str) -> dict[str, str]:
        """The newest first."""
        files: dict[str, str] = {}
        for each in self._taken:
            if each.top == top:
                files.setdefault(f"{LOAD_FOLDER}/{each.name}", each.data.decode(errors="replace"))
        return files


def _of_disks(report: bytes) -> bytes:
    """Of `sar -A`, whose sections stand between empty lines, only the banner, the restarts and the disks."""
    kept = b"\n\n".join(filter(_OF_DISKS.match, re.split(rb"\n\r?\n", report)))
    return re.sub(rb"  +", b" ", kept) + b"\n" if b" DEV" in kept else b""
