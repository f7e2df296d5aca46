"""What the routes that list, create, rename and merge landscapes take and give."""

from typing import Literal

from pydantic import Field

from diskscape.server.web import In, Line, Name, Out, RowId


class LandscapeNameIn(In):
    name: Name


class NamedLandscapeOut(Out):
    id: int
    name: str
    former_names: list[str] = Field(description="Tags, settings and commands that have one of these still find it")
    hosts: int = Field(description="Without the retired ones")
    systems: int


class GainOut(Out):
    kind: Literal["user", "token", "group", "recipient"]
    name: str
    gains: str = Field(description="The landscape to which their role or their alerts extend")


class JoinedOut(Out):
    sid: str
    environment: str = Field(description="That of the system that stays")
    former_environment: str
    loses_signoff: bool = Field(description="Whether either system is signed. Its hosts change, so its gate closes")


class MergeOut(Out):
    source: str
    target: str
    hosts: int = Field(description="With the retired ones")
    moved_sids: list[str] = Field(description="These systems move whole, with their settings and sign-offs")
    joined: list[JoinedOut] = Field(description="SIDs in both landscapes. Their hosts join the target's system")
    dropped_sections: list[str] = Field(description="The sections of the policy that are replaced by another")
    gains: list[GainOut] = Field(description="Those who have only one of the two landscapes, and will have both")
    digest: str = Field(description="Send it back to merge")


class MergeIn(In):
    into_id: RowId
    digest: Line = Field(
        description="The digest of the preview. If the merge would now differ from it, the answer is 409"
    )
