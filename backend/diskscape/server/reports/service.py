"""Takes in reports, and captures made by hand."""

import uuid
from datetime import datetime
from typing import IO

from fastapi.exceptions import RequestValidationError

from diskscape.core.sources.bundles import MAX_PACKED
from diskscape.core.sources.capture import MAX_FILES, Capture
from diskscape.core.sources.commands import command_block
from diskscape.core.views.inventory import inventory
from diskscape.server.accounts.auth import Caller
from diskscape.server.accounts.secrets import hash_token
from diskscape.server.db.audit import Actor
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE
from diskscape.server.errors import Invalid, Refusal
from diskscape.server.hosts import matching
from diskscape.server.reports import captures, clock, rate_limit, store
from diskscape.server.reports.body import ReportIn, read_body
from diskscape.server.reports.schemas import (
    ArchiveOut,
    CommandsOut,
    ImportIn,
    ImportOut,
    ReceiptOut,
)
from diskscape.server.runtime import Runtime


def admit_agent(runtime: Runtime, secret: str) -> str:
    """Returns the hash of the secret."""
    secret_hash = hash_token(secret)
    with runtime.reading() as db:
        rate_limit.admit(db, secret_hash, runtime.now())
    return secret_hash


def receive_report(
    runtime: Runtime, sender: Actor | str, data: bytes, encoding: str, arrived_at: datetime
) -> tuple[ReceiptOut, bool]:
    """Also returns whether the report is new."""
    try:
        body = read_body(ReportIn, data, encoding)
    except (Refusal, RequestValidationError):
        count_unread(runtime, sender)
        raise
    host_id, is_new = store.receive(runtime, body, sender, data if encoding == "gzip" else None, arrived_at)
    return ReceiptOut(report_id=str(body.report_id), host_id=host_id), is_new


def count_unread(runtime: Runtime, sender: Actor | str) -> None:
    """A body that is too large, cut off or unreadable counts towards its agent's limit too."""
    if isinstance(sender, str):
        with runtime.transaction() as db:
            rate_limit.count(db, sender, runtime.now())


def import_commands(caller: Caller) -> CommandsOut:
    return CommandsOut(
        block=command_block(),
        files=inventory(Capture({})),
        max_bytes=captures.MOST_TEXT,
        max_files=MAX_FILES,
        max_archive_bytes=MAX_PACKED,
    )


def read_archive(caller: Caller, name: str, stream: IO[bytes]) -> ArchiveOut:
    return ArchiveOut(files=captures.outputs_in_archive(name, stream))


def import_host(caller: Caller, body: ImportIn) -> ImportOut:
    imported, report_id = captures.read_import(body, caller.now), str(uuid.uuid4())
    bodies, at = store.bodies_of(imported.with_load)._replace(zone=body.zone), imported.collected_at
    with caller.transaction() as db:
        _, hostname = imported.match(db)
        if (refusal := imported.refusal(hostname)) or hostname is None:
            raise Invalid(refusal)
        host, _ = matching.host_of_import(db, caller, hostname, imported.identity, body.landscape or DEFAULT_LANDSCAPE)
        clock.redate_reports(db, host.id, caller.runtime.now())
        store.add(db, host.id, report_id, hostname, bodies, at, caller.now)
        store.audit_report(db, caller, "host.import", host, report_id, at)
        return ImportOut(host_id=host.id, report_id=report_id, hostname=hostname, collected_at=at)
