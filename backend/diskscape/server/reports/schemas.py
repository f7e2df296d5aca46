"""What the routes take and give. A report itself is described in `body.py`, with the way it is read."""

from datetime import datetime

from pydantic import Field

from diskscape.core.sources.capture import MAX_FILES
from diskscape.core.views import CheckView
from diskscape.core.views.inventory import FileState
from diskscape.server.reports.body import FileName
from diskscape.server.web import Hostname, In, Name, Out, Zone


class ReceiptOut(Out):
    report_id: str
    host_id: int


class FileIn(In):
    name: FileName
    content_base64: str


class ImportIn(In):
    text: str = Field("", description="A pasted terminal transcript")
    files: list[FileIn] = Field([], max_length=MAX_FILES, description="One archive, or loose files")
    from_archive: list[FileIn] = Field(
        [], max_length=MAX_FILES, description="What `/imports/archive` answered. The text and the files add to it"
    )
    hostname: Hostname | None = Field(None, description="In place of the name that the capture shows, if any")
    landscape: Name | None = Field(None, description="For a new host; a known host stays in its own")
    zone: Zone = Field("UTC", description="Of the times in its recordings of load that name none")


class CommandsOut(Out):
    block: str = Field(description="To paste on the VM. What it prints is a complete capture")
    files: list[FileState]
    max_bytes: int
    max_files: int
    max_archive_bytes: int


class ArchiveOut(Out):
    files: list[FileIn] = Field(description="To send as `from_archive` in a preview or an import")


class KnownHostOut(Out):
    id: int
    name: str
    landscape: str
    has_agent: bool


class ImportPreviewOut(Out):
    hostname: str | None
    existing_host: KnownHostOut | None = Field(description="The host that the import would update")
    files: list[FileState]
    warnings: list[str]
    refusal: str | None = Field(description="Why the import would be refused")
    collected_at: datetime = Field(description="The capture's own date, or else now")
    is_outdated: bool = Field(description="Whether the host has newer evidence, which the import would not replace")
    recordings: list[str] = Field([], description="The files of load that came with it")
    check: CheckView = Field(description="Under the server's policy, with what is known of the host but its history")


class ImportOut(Out):
    host_id: int
    report_id: str
    hostname: str
    collected_at: datetime
