"""Finds a support bundle in an archive or a folder, and takes from it only the members that are needed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import IO

from diskscape.core.sources.bundles import (
    CUT_SHORT,
    MAX_MEMBERS,
    MAX_UNPACKED,
    Printed,
    beyond_limits,
    sos,
    supportconfig,
)
from diskscape.core.sources.bundles.dates import date_of
from diskscape.core.sources.bundles.load import Recordings
from diskscape.core.sources.bundles.members import Member, members_in
from diskscape.core.sources.bundles.usual_files import capture_from
from diskscape.core.sources.capture import MAX_BYTES, MAX_FILES, Capture, UnusableCapture
from diskscape.core.sources.capture.archives import LARGEST_ARCHIVE, is_archive, refusing_damage
from diskscape.core.sources.capture.assembly import assemble
from diskscape.core.sources.capture.outputs import KIND_OF_FILE, TYPED_KINDS, names_of
from diskscape.core.sources.capture.text import decode

_MOST_BYTES_TAKEN = 8 * MAX_BYTES
_MOST_MEMBERS_TAKEN = 1000
_NEEDED = "|".join([sos.NEEDED, *map(re.escape, [*supportconfig.MEMBERS, *KIND_OF_FILE])])
_IN_A_BUNDLE = re.compile(rf"(?:\./)?((?:[^/]*/){{0,4}}?)({_NEEDED})")
_SIGN = re.compile(r"sosreport|supportconfig|(?:^|/)(?:sos_|scc_|nts_|messages|(?:etc|proc|sys|var|usr|run|lib)/)")
_PACKED_BUNDLE = re.compile(r"(?:.*/)?((?:secured-)?(?:sosreport-|scc_|nts_)[^/]*\.(?:tar|t[xgb]z|[xg]z|bz2|gpg))")
# The first packet of an OpenPGP message holds its session key, for a public key or for a passphrase.
_OPENPGP = re.compile(rb"(?s)(?:[\x84\xc1].|[\x85\xc1]..)[\x03\x06]|[\x8c\xc3].[\x04-\x06]|-----BEGIN PGP MESSAGE")


def read_bundle(name: str, start: bytes, file: IO[bytes]) -> Capture | None:
    """None if `file` is anything but a support bundle. `start` is what has been read of it."""
    if not is_archive(start):
        if _OPENPGP.match(start) or name.startswith("secured-sosreport") or name.endswith(".gpg"):
            raise UnusableCapture(f"{name} is encrypted; decrypt it with gpg --decrypt, and give the archive in it")
        return None
    times: list[float] = []
    with refusing_damage(name):
        members = _while_it_may_be_a_bundle(name, members_in(name, start, file))
        folders, recordings = _needed(name, _noting_times(members, times))
    capture = _capture(name, folders, recordings)
    return capture and replace(capture, packed_at=date_of(times))


def bundle_of(name: str, members: Iterable[Member]) -> Capture | None:
    return _capture(name, *_needed(name, members))


def with_additions(bundle: Capture, added: Capture) -> Capture:
    """An output that a person adds to a bundle takes the place of the bundle's own."""
    names = (each.files.get("hostname.txt", "").strip().lower().partition(".")[0] for each in (bundle, added))
    if len(hosts := sorted(set(filter(None, names)))) > 1:
        raise UnusableCapture(
            f"the outputs come from several hosts, {hosts[0]} and {hosts[1]}; give one host's at a time"
        )
    replaced = {name for kind in TYPED_KINDS if added.files.keys() & names_of(kind) for name in names_of(kind)}
    replaced |= added.files.keys()
    files = {name: text for name, text in bundle.files.items() if name not in replaced}
    errors = {name: why for name, why in bundle.errors.items() if name not in replaced}
    errors |= {name: why for name, why in added.errors.items() if name not in files}
    return Capture({**files, **added.files}, errors, bundle.packed_at)


def _noting_times(members: Iterable[Member], times: list[float]) -> Iterator[Member]:
    """Of what the tool's commands printed. The files that it copied keep their own times."""
    for member in members:
        if member.read and ("sos_commands/" in member.path or member.path.rpartition("/")[2] in supportconfig.MEMBERS):
            times.append(member.modified)
        yield member


def _while_it_may_be_a_bundle(name: str, members: Iterable[Member]) -> Iterator[Member]:
    """A size is known before its content is unpacked, so one that is too large costs no time."""
    size, has_sign, packed, has_outputs = 0, bool(_SIGN.search(name)), None, False
    for count, member in enumerate(members, 1):
        size += member.size
        last = member.path.rpartition("/")[2]
        has_sign = has_sign or last in supportconfig.MEMBERS or bool(_SIGN.search(member.path))
        if not has_sign and (size > LARGEST_ARCHIVE or count > MAX_FILES):
            return
        if size > MAX_UNPACKED or count > MAX_MEMBERS:
            raise beyond_limits(name)
        packed = packed or _PACKED_BUNDLE.fullmatch(last)
        has_outputs = has_outputs or last.endswith((".txt", ".json")) or "sos_commands/" in member.path
        yield member
    if packed and not has_outputs:
        raise UnusableCapture(f"{name} holds another archive, {packed[1]}; unpack it and use that archive")


def _needed(name: str, members: Iterable[Member]) -> tuple[dict[str, dict[str, bytes]], Recordings]:
    """By the folder that would be the top of their bundle."""
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    size, count, recordings = 0, 0, Recordings()
    for member in members:
        if member.read and (found := _IN_A_BUNDLE.fullmatch(member.path)):
            folders[found[1]][found[2]] = data = member.read(MAX_BYTES + 1)
            size, count = size + len(data), count + 1
            if size > _MOST_BYTES_TAKEN or count > _MOST_MEMBERS_TAKEN:
                raise UnusableCapture(f"{name} is too large: it holds more outputs than one host has")
        else:
            recordings.offer(member)
    return folders, recordings


def _capture(name: str, folders: Mapping[str, Mapping[str, bytes]], recordings: Recordings) -> Capture | None:
    tops = sorted((top for top in folders if _is_sos(folders[top]) or _is_supportconfig(folders[top])), key=len)
    if not tops:
        return None
    if other := next((top for top in tops if not top.startswith(tops[0])), None):
        raise UnusableCapture(f"{name} holds several bundles, {tops[0]} and {other}; give one host's at a time")
    taken = folders[tops[0]]
    members = {
        path: Printed(decode(data, path), CUT_SHORT if len(data) > MAX_BYTES else None) for path, data in taken.items()
    }
    added = assemble({path: member.text for path, member in members.items() if path in KIND_OF_FILE})
    outputs = sos.outputs_of(members) if _is_sos(taken) else supportconfig.outputs_of(members)
    return with_additions(capture_from(outputs), replace(added, files={**added.files, **recordings.files(tops[0])}))


def _is_sos(members: Mapping[str, bytes]) -> bool:
    return any(path.startswith("sos_commands/") for path in members)


def _is_supportconfig(members: Mapping[str, bytes]) -> bool:
    return any(b"#==[" in members.get(path, b"") for path in supportconfig.MAIN_MEMBERS)
