"""Reads what an operator imports: its outputs without their secrets, which host it is of, and when it was made."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO

from pydantic import BaseModel, ValidationError
from sqlalchemy.orm import Session

from diskscape.core.sources.capture import Capture, UnusableCapture, count_lines
from diskscape.core.sources.capture.archives import is_archive
from diskscape.core.sources.capture.assembly import ERRORS_FILE
from diskscape.core.sources.capture.files import capture_in, capture_of
from diskscape.core.sources.capture.outputs import LOAD_FOLDER, is_load_file
from diskscape.core.sources.capture.text import decode, printable
from diskscape.core.sources.evidence import Evidence, MachineIdentity, read_evidence, read_identity
from diskscape.core.sources.load.reading import is_load
from diskscape.core.sources.secrets import without_secrets
from diskscape.server.db.hosts import Host
from diskscape.server.errors import Invalid, TooLarge
from diskscape.server.hosts import matching
from diskscape.server.reports import store
from diskscape.server.reports.body import EPOCH, Time
from diskscape.server.reports.schemas import FileIn, ImportIn

# An import is parsed several times while its sender waits.
# A host with 64 disks and 600 mounts has 0.8 MiB in 25,000 lines.
MOST_TEXT = 4 << 20
MOST_LINES = 100_000
MOST_OUTPUT_LINES = 50_000
"""Of recognised outputs, which cost far more than the lines that are left out."""
_MANIFEST = "agent.json"
_NO_MOUNTS = "No mount could be read. Add the output of mount."
_NO_NAME = "hostname: the capture names no host, so give its name."


class _Manifest(BaseModel):
    collected_at: Time | None = None


@dataclass(frozen=True)
class Imported:
    received: Capture
    stored: Capture
    load: Capture
    evidence: Evidence
    identity: MachineIdentity
    hostname: str | None
    vm_name: str | None
    shows_mounts: bool
    collected_at: datetime

    @property
    def with_load(self) -> Capture:
        return Capture({**self.stored.files, **self.load.files}, {**self.stored.errors, **self.load.errors})

    def match(self, db: Session) -> tuple[Host | None, str | None]:
        """The known host, and the name to report under. A VM's name need not be its host's, so it renames none."""
        host = matching.known_host(db, self.hostname or self.vm_name, self.identity)
        return host, self.hostname or (host.name if host else self.vm_name)

    def refusal(self, hostname: str | None) -> str | None:
        return _NO_MOUNTS if not self.shows_mounts else _NO_NAME if hostname is None else None


def read_import(body: ImportIn, now: datetime) -> Imported:
    try:
        outputs = [file for file in body.from_archive if not is_load_file(file.name)]
        earlier = capture_of(_decoded(outputs), check=_check_size) if outputs else None
        received = capture_of(_decoded(body.files), body.text, earlier, _check_size)
    except UnusableCapture as error:
        raise Invalid(f"The capture cannot be used: {error}.") from None
    received, load = store.load_apart(received)
    load = Capture({**_recordings(body), **load.files}, load.errors)
    _check_size([*received.files.values()], MOST_OUTPUT_LINES)
    stored = without_secrets(received)
    if body.hostname:
        stored = Capture({**stored.files, "hostname.txt": f"{body.hostname}\n"}, stored.errors)
    evidence = read_evidence(stored)
    vm = evidence.imds or evidence.arm
    return Imported(
        received=received,
        stored=stored,
        load=load,
        evidence=evidence,
        identity=read_identity(stored),
        hostname=body.hostname or evidence.hostname,
        vm_name=vm.name[:253] if vm and vm.name else None,
        shows_mounts=bool(evidence.mounts.rows or evidence.usage.rows),
        collected_at=max(EPOCH, min(_date_of(received) or now, now)),
    )


def _recordings(body: ImportIn) -> dict[str, str]:
    """Those of an archive, which the limits on outputs do not count, and loose files that turn out to be load."""
    of_archive = _decoded([file for file in body.from_archive if is_load_file(file.name)])
    loose = ((name, decode(data, name)) for name, data in _decoded(body.files) if not is_archive(data))
    found = {f"{LOAD_FOLDER}/{PurePosixPath(name).name}": text for name, text in loose if is_load(text)}
    return {name: data.decode(errors="replace") for name, data in of_archive} | found


def outputs_in_archive(name: str, stream: IO[bytes]) -> list[FileIn]:
    """The archive's date goes with them, in the file in which the agent writes it."""
    try:
        capture = capture_in(name, stream, _check_size)
    except UnusableCapture as error:
        raise Invalid(f"The archive cannot be used: {error}.") from None
    _check_size([*store.load_apart(capture)[0].files.values()], MOST_OUTPUT_LINES)
    files = {**capture.files, ERRORS_FILE: json.dumps(capture.errors)}
    if at := _date_of(capture):
        files[_MANIFEST] = json.dumps({"collected_at": at.isoformat()})
    encoded = {path: base64.b64encode(text.encode()).decode() for path, text in files.items()}
    return [FileIn(name=printable(path)[:200], content_base64=data) for path, data in encoded.items()]


def _date_of(capture: Capture) -> datetime | None:
    try:
        manifest = _Manifest.model_validate_json(capture.files.get(_MANIFEST, "{}"))
    except ValidationError:
        raise Invalid(f"{_MANIFEST} is damaged, so the capture's date is not known. Collect it again.") from None
    return manifest.collected_at or capture.packed_at


def _check_size(texts: Sequence[str], most_lines: int = MOST_LINES) -> None:
    if sum(map(len, texts)) > MOST_TEXT or sum(map(count_lines, texts)) > most_lines:
        raise TooLarge(
            f"An import may hold {MOST_TEXT >> 20} MiB of text in {MOST_LINES:,} lines, "
            f"of which {MOST_OUTPUT_LINES:,} may be outputs of commands. Leave out all else."
        )


def _decoded(files: Sequence[FileIn]) -> list[tuple[str, bytes]]:
    return [(file.name, _content(file)) for file in files]


def _content(file: FileIn) -> bytes:
    try:
        return base64.b64decode("".join(file.content_base64.split()), validate=True)
    except ValueError:
        raise Invalid(f"files: the content_base64 of {file.name} is not base64.") from None
