"""What the search routes give."""

from typing import Literal

from pydantic import Field

from diskscape.server.web import Out

TermKind = Literal["vm", "mount", "disk"]


class Hit(Out):
    kind: Literal["system", "host", TermKind]
    name: str
    landscape: str
    system_id: int | None = None
    description: str = ""
    host_id: int | None = None
    host: str | None = None
    sids: list[str] = Field([], description="Of the host")
    retired: bool = False
    disk_key: str | None = Field(None, description="The disk's `key` in the host's topology")


class SearchOut(Out):
    items: list[Hit]
    more: bool = Field(description="Whether further hits were left out")


class FirstStepsOut(Out):
    imported: bool = Field(description="A host was imported by hand")
    enrolled: bool = Field(description="A host with an agent has been checked")
    azure: bool = Field(description="A subscription has been read")
    estate: bool = Field(description="A host whose VM a sweep has read has been checked")
    mail: bool = Field(description="A mail server has accepted a message that is still in the outbox")
    benchmark: bool = Field(description="A benchmark run is stored")
    golive: bool = Field(description="A go-live has been signed")
