"""A capture on disk: a folder, a .tar.gz or a .zip."""

import contextlib
import io
import json
import os
import tarfile
import tempfile
import time
import zipfile
import zlib
from typing import IO, Any, Dict, Iterator, List, Optional, Tuple

from diskscape_agent import __version__, atomic
from diskscape_agent.bench import result
from diskscape_agent.collect import FILE_NAMES, Capture, timestamp
from diskscape_agent.errors import AgentError
from diskscape_agent.host import MAX_FILE_BYTES, decode
from diskscape_agent.sources import as_json

# Dates the capture, and marks it as the agent's own to replace.
MANIFEST = "agent.json"
ERRORS = "errors.json"

_OWN_NAMES = FILE_NAMES | {MANIFEST, ERRORS, result.INDEX}
_ARCHIVE_ENDINGS = (".tar.gz", ".zip")


def check_replaceable(path: str) -> None:
    """Refuse an output path where writing would destroy something that `collect` did not write."""
    if not os.path.lexists(path):
        return
    if path.endswith(_ARCHIVE_ENDINGS):
        if not (os.path.isfile(path) and (os.path.getsize(path) == 0 or _is_own_archive(path))):
            raise AgentError(f"{path} exists and is not just an earlier capture; choose another name")
    elif not os.path.isdir(path):
        raise AgentError(f"{path} is not a folder; name a folder, or a file that ends in .tar.gz or .zip")
    else:
        clashes = sorted(_OWN_NAMES.intersection(os.listdir(path)))
        if clashes and _collected_at(_contents(path)) is None:
            raise AgentError(f"{path} holds a {clashes[0]} that the agent did not write; choose another folder")


def check_writable(path: str) -> None:
    """For a benchmark, whose result is too dear to lose to a bad path."""
    check_replaceable(path)
    if os.path.isdir(path):
        _check_no_foreign_runs(path)
    folder = path
    while not os.path.isdir(folder):
        if folder != path and os.path.lexists(folder):
            raise AgentError(f"{folder} is not a folder")
        folder = os.path.dirname(folder)
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, folder) from None


def write(capture: Capture, path: str) -> None:
    check_replaceable(path)
    texts = {
        MANIFEST: as_json({"agent_version": __version__, "collected_at": capture.collected_at}),
        ERRORS: as_json(capture.errors),
        **capture.files,
    }
    contents = {name: text.encode("utf-8") for name, text in texts.items()}
    if path.endswith(_ARCHIVE_ENDINGS):
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        atomic.write(path, _zip(contents) if path.endswith(".zip") else _tar(contents), 0o666)
        return
    os.makedirs(path, exist_ok=True)
    runs_folder = os.path.join(path, result.FOLDER)
    if result.INDEX in contents:
        _check_no_foreign_runs(path)
    # Old files go first and the manifest is only ever replaced, so an interrupted run mixes nothing and can be redone.
    earlier_runs = _run_files(path)
    for name in [*earlier_runs, *(_OWN_NAMES - {MANIFEST})]:
        atomic.remove(os.path.join(path, name))
    if result.INDEX in contents:
        os.makedirs(runs_folder, exist_ok=True)
    elif earlier_runs:
        with contextlib.suppress(OSError):  # It may hold someone's own files too.
            os.rmdir(runs_folder)
    for name, content in contents.items():
        atomic.write(os.path.join(path, name), content, 0o666, durable=False)


def read(path: str) -> Capture:
    """Only files with a capture's names are read, so nothing else that lies beside them is ever sent."""
    contents = _contents(path)
    names = sorted(FILE_NAMES.intersection(contents))
    if not names:
        raise AgentError(f"{path} holds no capture files; make a capture with: diskscape-agent collect --output PATH")
    # Dating an old capture now would let it replace newer reports.
    capture = Capture(_collected_at(contents) or timestamp(os.path.getmtime(path)), {}, {})
    errors = _json(contents.get(ERRORS, b"{}"))
    if not isinstance(errors, dict):
        raise AgentError(f"{ERRORS} in {path} is damaged")
    for name in sorted(FILE_NAMES.intersection(errors)):
        capture.add_error(name, str(errors[name]))
    if result.INDEX in contents:
        names += [result.INDEX, *_checked_runs(path, contents)]
    for name in names:
        capture.add_file(name, decode(contents[name]))
    return capture


def _checked_runs(path: str, contents: Dict[str, bytes]) -> List[str]:
    try:
        names = result.listed_files(contents[result.INDEX])
    except ValueError:
        raise AgentError(f"{result.INDEX} in {path} is damaged") from None
    for name in names:
        if name not in contents:
            raise AgentError(f"{path} lacks {name}, which its {result.INDEX} lists")
    return names


def _run_files(folder: str) -> List[str]:
    """The benchmark outputs in a folder that the agent wrote. People keep fio's output under fio/ too."""
    index = os.path.join(folder, result.INDEX)
    if os.path.islink(os.path.join(folder, result.FOLDER)) or not os.path.isfile(index):
        return []
    with open(index, "rb") as file:
        try:
            return result.listed_files(_read_bounded(result.INDEX, file))
        except ValueError:
            return []


def _check_no_foreign_runs(folder: str) -> None:
    runs_folder = os.path.join(folder, result.FOLDER)
    if not os.path.lexists(runs_folder):
        return
    own = {os.path.basename(name) for name in _run_files(folder)}
    if os.path.islink(runs_folder) or not os.path.isdir(runs_folder) or not own.issuperset(os.listdir(runs_folder)):
        raise AgentError(f"{runs_folder} holds what the agent did not write; choose another folder")


def _is_own_name(name: str) -> bool:
    return name in _OWN_NAMES or result.RUN_FILE.fullmatch(name) is not None


def _contents(path: str) -> Dict[str, bytes]:
    if not os.path.isdir(path):
        return {name: content for name, content in _archive_members(path).items() if content is not None}
    contents = {}
    for name in [*_OWN_NAMES.intersection(os.listdir(path)), *_run_files(path)]:
        if os.path.isfile(os.path.join(path, name)):
            with open(os.path.join(path, name), "rb") as file:
                contents[name] = _read_bounded(name, file)
    return contents


def _archive_members(path: str) -> Dict[str, Optional[bytes]]:
    """Every member's name, with the content of those that belong to a capture. Nothing is unpacked to disk."""
    members: Dict[str, Optional[bytes]] = {}
    with open(path, "rb") as packed:
        try:
            for member, file in _zip_members(packed) if path.endswith(".zip") else _tar_members(packed):
                name = os.path.normpath(member)
                members[name] = _read_bounded(name, file) if file and _is_own_name(name) else None
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
            raise AgentError(f"{path} is not a folder or a readable .tar.gz or .zip archive") from None
    return members


def _zip_members(packed: IO[bytes]) -> Iterator[Tuple[str, Optional[IO[bytes]]]]:
    with zipfile.ZipFile(packed) as archive:
        for name in archive.namelist():
            with archive.open(name) as file:
                yield name, file


def _tar_members(packed: IO[bytes]) -> Iterator[Tuple[str, Optional[IO[bytes]]]]:
    with tarfile.open(fileobj=packed) as archive:
        for member in archive:
            yield member.name, archive.extractfile(member) if member.isfile() else None


def _read_bounded(name: str, file: IO[bytes]) -> bytes:
    content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise AgentError(f"{name} in the capture is larger than {MAX_FILE_BYTES >> 20} MiB")
    return content


def _is_own_archive(path: str) -> bool:
    try:
        return all(map(_is_own_name, _archive_members(path))) and _collected_at(_contents(path)) is not None
    except AgentError:
        return False


def _collected_at(contents: Dict[str, bytes]) -> Optional[str]:
    manifest = _json(contents.get(MANIFEST, b""))
    if isinstance(manifest, dict) and "agent_version" in manifest and "collected_at" in manifest:
        return str(manifest["collected_at"])
    return None


def _json(content: bytes) -> Any:
    try:
        return json.loads(decode(content))
    except ValueError:
        return None


def _zip(contents: Dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _tar(contents: Dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), int(time.time())
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()
