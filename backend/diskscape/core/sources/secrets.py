"""Cuts a capture down to what may be stored. A paste can hold keys, tags, user data and passwords."""

import json
import re
from collections.abc import Iterator
from typing import Any

from diskscape.core.model.gaps import PASTE
from diskscape.core.model.signs import DATABASE_TAGS, SID_TAGS, TIER_TAGS, tag_name
from diskscape.core.sources.benchmarks.bench import parse_bench
from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.outputs import AGENT_FILES, BENCHMARK_INDEX, KIND_OF_FILE
from diskscape.core.sources.capture.text import normalise, plain, printable
from diskscape.core.sources.credentials import without_comment, without_credentials
from diskscape.core.sources.parsers import PARSERS
from diskscape.core.sources.parsing import LONGEST_LINE, Parsed, Unreadable, looks_like_json, refuse_too_much_json

_SKIPPED = "(removed: not understood)"
_NOT_UNDERSTOOD = re.compile(r"line (\d+) is not understood")
# The command that was run, the path of a unit or a map, and headings of lvs.
_NO_COMMENT = re.compile(r"# (?:lvs|df)(?: -.*)?|# /\S+| *#(?:Str|Seg)\b.*")
_RELEASE_KEY = re.compile(r" *(?:NAME|PRETTY_NAME|ID|ID_LIKE|VERSION|VERSION_ID|VARIANT_ID)=")
_WITH_CREDENTIALS = ("mount.txt", "fstab.txt", "df.txt", "systemd-mounts.txt", "autofs.txt")


def _leaves(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.lower().split())


_DISK = {
    **_leaves("lun name caching diskSizeGB writeAcceleratorEnabled isSharedDisk isUltraDisk osType"),
    **_leaves("opsPerSecondThrottle bytesPerSecondThrottle diskCapacityBytes diskIOPSReadWrite diskMBpsReadWrite"),
    "manageddisk": _leaves("id storageAccountType"),
    "encryptionsettings": _leaves("enabled"),
    "diffdisksettings": _leaves("option"),
}
_STORAGE = {
    "imagereference": _leaves("publisher"),
    "datadisks": [_DISK],
    "osdisk": _DISK,
    "resourcedisk": _leaves("size"),
    **_leaves("diskControllerType"),
}
_VM = {
    **_leaves("id name vmId resourceId resourceGroup resourceGroupName subscriptionId vmSize location zone osType"),
    **_leaves("azEnvironment"),
    "zones": [None],
    "hardwareprofile": _leaves("vmSize"),
    "networkprofile": {"networkinterfaces": [_leaves("id")]},
    "storageprofile": _STORAGE,
    "tags": _leaves(" ".join((*SID_TAGS, *TIER_TAGS, *DATABASE_TAGS))),
}
_AZURE_FIELDS = {**_VM, **_STORAGE, "compute": _VM, "properties": _VM}
"""The VM may stand at the top, under `compute` or under `properties`, or only its storage profile may be given."""
_VOLUME = {
    **_leaves("id location creationToken serviceLevel usageThreshold throughputMibps actualThroughputMibps"),
    **_leaves("provisionedAvailabilityZone"),
    "zones": [None],
    "mounttargets": [_leaves("ipAddress")],
}
_NETAPP_FIELDS = {**_VOLUME, "properties": _VOLUME, "value": [{**_VOLUME, "properties": _VOLUME}]}
# net.ipv4.tcp_fastopen_key is a secret.
_NFS_SETTING = re.compile(r"(?:net\.core\.|net\.ipv4\.tcp_|sunrpc\.)[\w.]++(?<!_key)")


def without_secrets(capture: Capture) -> Capture:
    """It judges as `capture` does. An unreadable file goes altogether, as nothing tells what it holds."""
    files, errors = {}, {}
    for name, why in capture.errors.items():
        if name in KIND_OF_FILE or name in (*AGENT_FILES, PASTE):
            errors[name] = without_credentials(printable(why[:500]))
    for name, text in capture.files.items():
        if name in KIND_OF_FILE or name in AGENT_FILES:
            try:
                files[name] = _cut_down(name, normalise(text))
            except Unreadable as error:
                errors.setdefault(name, re.sub(r"(not understood|no JSON object): .*", r"\1", str(error)))
    try:
        files |= _benchmark(capture)
    except Unreadable as error:
        errors[BENCHMARK_INDEX] = str(error).partition(": ")[0]
    return Capture(files, errors)


def _benchmark(capture: Capture) -> dict[str, str]:
    """The agent's index, and only the outputs that it lists."""
    if BENCHMARK_INDEX not in capture.files:
        return {}
    index = normalise(capture.files[BENCHMARK_INDEX])
    listed = {run.file: plain(capture.files[run.file]) for run in parse_bench(index).runs if run.file in capture.files}
    return {BENCHMARK_INDEX: json.dumps(_document(index)) + "\n", **listed}


def _cut_down(name: str, text: str) -> str:
    kind = KIND_OF_FILE.get(name, "")
    read = PARSERS[kind](text) if kind in PARSERS else None
    if kind in ("imds", "azure-vm"):
        return json.dumps(_kept(_document(text), _AZURE_FIELDS), indent=1) + "\n"
    if kind == "azure-netapp":
        document = _document(f'{{"value": {text}}}' if text.lstrip().startswith("[") else text)
        return json.dumps(_kept(document, _NETAPP_FIELDS), indent=1) + "\n"
    if kind == "sysctl" and read:
        return "".join(f"{key} = {value}\n" for key, value in read.records if _NFS_SETTING.fullmatch(key))
    if name.endswith(".json") and (looks_like_json(text) or not read):
        return json.dumps(_document(text)) + "\n"
    if kind in ("hostname", "dmi-uuid"):
        return f"{read}\n"
    skipped = {int(found[1]) for each in _problems(read) if (found := _NOT_UNDERSTOOD.match(each))}
    return "\n".join(_lines(name, text, skipped))


def _problems(read: object) -> tuple[str, ...]:
    return read.problems if isinstance(read, Parsed) else ()


def _lines(name: str, text: str, skipped: set[int]) -> Iterator[str]:
    for number, line in enumerate(text.split("\n"), 1):
        if number in skipped or len(line) > LONGEST_LINE:
            yield _SKIPPED
        elif name == "sapservices.txt":
            profile = re.search(r"pf=\S+", line) if not line.lstrip().startswith("#") else None
            yield f"sapstartsrv {profile[0]}" if profile else ""
        elif name == "os-release.txt":
            yield line if _RELEASE_KEY.match(line) else ""
        elif name == "uname.txt":
            yield line if re.search(r"(?<!\S)\d+\.\d+\.", line) else ""
        elif _NO_COMMENT.fullmatch(line):
            yield line
        elif line.lstrip().startswith(("#", "> ", "% ")):
            yield ""
        elif name in _WITH_CREDENTIALS:
            line = without_credentials(line)
            yield without_comment(line) if name in ("fstab.txt", "autofs.txt") else line
        else:
            yield line


def _document(text: str) -> Any:
    refuse_too_much_json(text)
    start = re.search(r"(?m)^[ \t]*(\{)", text)
    try:
        # LVM's warnings may stand amid its report.
        report = re.sub(r"(?m)^[ \t]*(?:[A-Z][A-Za-z]+[ :]|/dev/|/run/).*", "", text[start.start(1) :] if start else "")
        return json.JSONDecoder().raw_decode(report)[0]
    except (ValueError, RecursionError):
        raise Unreadable("its JSON is cut off or damaged") from None


def _kept(value: Any, allowed: Any) -> Any:
    """The allowed part of `value`. What has another shape than expected becomes null."""
    if isinstance(allowed, dict) and isinstance(value, dict):
        return {key: _kept(part, allowed[name]) for key, part in value.items() if (name := tag_name(key)) in allowed}
    if isinstance(allowed, list) and isinstance(value, list):
        return [_kept(item, allowed[0]) for item in value]
    return value if allowed is None and not isinstance(value, dict | list) else None
