"""Tells outputs apart by their content, where no command or file name does."""

import json
import re
from collections.abc import Iterator
from typing import Any

from diskscape.core.sources.capture import MAX_FILES, is_too_much_json
from diskscape.core.sources.capture.cluster import cluster_output
from diskscape.core.sources.capture.outputs import CLUSTER, Output

_LONGEST_LINE = 8192
_SIGNS = {
    "lsscsi": r"\[(?:\d+|N):\d+:\d+:\d+\]",
    "mount": r"(?>\S.*?(?<! ) ++on ++(?=/)).* type ++\S++ ++\(",
    "df": r"(?!.*\bFSUSE%)(?:\S++ ++){3,9}(?:\w+\.?%|Capacity|Kapazität|Capacité|%\w+) +[^\W\d]",
    "pvs": r"PV +VG +Fmt|VG +#PV +#LV",
    "lvs": r"LVM2_(?=.*LV_)|(?=.*\bLV\b)(?=.*\bVG\b)(?!.*[ ,:;|][a-z/\d])(?:LV|VG|Path|DMPath|Attr)\b",
    "lsblk": r'(?=[A-Z:%_ -]*+$)(?:\S++ ++)*K?NAME |(?=.*\b(?:TYPE|SIZE|KNAME)=")(?:[^\s=]++="[^"]*+" )*NAME="'
    r"|(?:sd[a-z]+|nvme\d+n\d+) +\d+:\d+|[├└]─(?:sd|nvme)",
    "mdstat": r"Personalities :|md\w+ : (?:(?:in)?active|broken)",
    "azure-links": r"/dev/disk/(?:azure|by-)\S*:$|l[rwx]{9}.* /dev/disk/(?:azure|by-\w+)/",
    "uname": r"Linux \S+ \d+\.\d+\.",
    "os-release": r"(?:PRETTY_NAME|NAME|VERSION_ID|ID)=(?:\"[^\"]*\"|[\w.-]+)$",
    "sapservices": r"[^#].*sapstartsrv +pf=",
    "boot": r"firmware: (?:uefi|bios)$",
    "sysctl": r"(?:abi|crypto|debug|dev|fs|kernel|net|sunrpc|user|vm)\.[\w./-]++ = ",
    CLUSTER: r"<(?:cib|configuration|resources|xpath-query|primitive|template|nvpair)\b|node \d+: "
    r"|Cluster (?:[Nn]ame|Summary):|(?:Resource|Group|Clone): \S|(?:primitive|rsc_template) [\w.-]++ [\w@]"
    r"|(?:\* )?\S++\s++\(ocf::?\w++:",
    "fstab": r"[^#\s]\S*(?<!:)\s+(?:/\S*|swap|none)\s+[a-z][\w.-]*\s+[a-z_]\S*(?:\s+\d){0,2}$",
}
_ANY_SIGN = re.compile("|".join(f"(?P<{kind.replace('-', '_')}>{sign})" for kind, sign in _SIGNS.items()))
_JSON_SIGNS = {
    "lsblk": r'"blockdevices"',
    "pvs": r'"pv": *\[',
    "lvs": r'"report"',
    "azure-netapp": r'"creationToken"',
    "azure-vm": r'"(?:hardwareProfile|toBeDetached)"|\A(?=[\s\S]*"provisioningState")(?=[\s\S]*"storageProfile")'
    r'|\A\s*+\[(?=[\s\S]*"(?:lun|storageProfile)")',
    "imds": r'"(?:storageProfile|dataDisks|vmId)"',
}
_JSON_START = re.compile(r'(?m)^[ \t]*(?:\[\s*+(?:\[\s*+\],\s*+){0,99}){0,2}\{|\{(?="(?:compute|azEnvironment)")')


def kind_of_line(line: str) -> str | None:
    found = _ANY_SIGN.match(line.strip()) if len(line) <= _LONGEST_LINE else None
    return found.lastgroup.replace("_", "-") if found and found.lastgroup else None


def kind_of_json(text: str) -> str | None:
    return next((kind for kind, sign in _JSON_SIGNS.items() if re.search(sign, text, re.IGNORECASE)), None)


def json_in(text: str) -> str | None:
    """From the first brace on, without the line breaks that a terminal puts into one long line."""
    if not (start := _JSON_START.search(text)):
        return None
    document = text[start.start() :]
    joined = document.replace("\n", "")
    return joined if _length_of_json(document) is None and _length_of_json(joined) else document


def decoded(text: str) -> Any:
    """The JSON that `text` begins with, or None."""
    return _decode(text)[0]


def _length_of_json(text: str) -> int | None:
    return _decode(text)[1]


def _decode(text: str) -> tuple[Any, int | None]:
    if is_too_much_json(text):
        return None, None
    try:
        return json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    except (ValueError, RecursionError):
        return None, None


def sniff(text: str) -> Iterator[Output]:
    """A line that tells nothing stays with the output above it, whose parser will name it if it does not belong."""
    for _ in range(MAX_FILES):
        if not (start := _JSON_START.search(text)):
            break
        yield from _tables(text[: start.start()])
        text = text[start.start() :]
        end = _length_of_json(text) or _end_of_damaged_json(text)
        if kind := kind_of_json(text[:end]):
            yield Output(kind, json_in(text[:end]) or "")
        text = text[end:]
    yield from _tables(text)


def _end_of_damaged_json(text: str) -> int:
    lines = re.finditer(r"\n(.*)", text)
    return next((line.start(1) for line in lines if kind_of_line(line[1])), len(text))


def _tables(text: str) -> Iterator[Output]:
    blocks: list[tuple[str, list[str]]] = []
    for line in text.split("\n"):
        kind = kind_of_line(line)
        if kind and (not blocks or kind != blocks[-1][0] or _starts_again(kind, line, blocks[-1][1])):
            blocks.append((kind, []))
        if blocks:
            blocks[-1][1].append(line)
    for kind, lines in blocks:
        if kind == CLUSTER:
            yield from filter(None, [cluster_output("\n".join(lines))])
        # `pvs` and `vgs` are known only so that their rows end the output above them.
        elif kind != "pvs":
            table = "\n".join(lines[:1] if kind == "uname" else lines).rstrip() + "\n"
            yield Output("mount" if kind == "fstab" and _is_kernel_table(table) else kind, table)


def _starts_again(kind: str, line: str, lines: list[str]) -> bool:
    is_heading = kind in ("lvs", "df", "lsblk") and "=" not in line and bool(re.match(r"\s*[^\sa-z├└]", line))
    return is_heading or (line == lines[0] and kind != CLUSTER)


def _is_kernel_table(table: str) -> bool:
    """/proc/mounts has the shape of fstab, but its options always begin with rw or ro."""
    rows = [line.split() for line in table.split("\n") if kind_of_line(line)]
    return all(re.match(r"r[ow]\b", row[3]) and "=" not in row[0] for row in rows) and any(
        row[2] in ("proc", "sysfs", "devtmpfs") for row in rows
    )
