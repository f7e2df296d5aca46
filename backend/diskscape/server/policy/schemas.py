"""What the routes of the policy, of corrections and of a system's settings take and give."""

import re
from datetime import datetime
from typing import Annotated, NamedTuple

import tomli_w
from pydantic import Field, StringConstraints, field_validator

from diskscape.core.model.areas import SID_PATTERN, CorrectedRole, Database
from diskscape.core.model.levels import Environment
from diskscape.core.model.stores import DeclaredKind
from diskscape.core.policy.file import BadPolicy, BadValue, load_document, plain_text, policy_of, read_policy
from diskscape.core.policy.model import Policy
from diskscape.core.rules import rule_settings
from diskscape.server.db.base import JsonObject
from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION
from diskscape.server.errors import Invalid
from diskscape.server.policy import versions
from diskscape.server.web import In, Line, OneLine, Out, RowId


class CorrectionIn(In):
    mount: Annotated[str, StringConstraints(max_length=4096), OneLine] | None = None
    lun: int | None = Field(None, description="Instead of `mount`, on a host that is known from Azure alone")
    sid: Line | None = None
    role: CorrectedRole | None = None
    database: Database | None = None

    @field_validator("sid")
    @classmethod
    def _sid(cls, sid: str | None) -> str | None:
        if sid and not re.fullmatch(SID_PATTERN, sid.upper()):
            raise ValueError("a SID is three letters or digits and starts with a letter, such as PRD")
        return sid.upper() if sid else None


class CorrectionOut(Out):
    id: int
    mount: str | None
    sid: str | None
    role: CorrectedRole | None
    database: Database | None
    disk: str | None = Field(None, description="Where `mount` is a LUN, the disk for which the role was confirmed")
    made_by: str
    made_at: datetime


class DeclarationIn(In):
    volume: Annotated[str, StringConstraints(max_length=500), OneLine] = Field(description="Its key")
    kind: DeclaredKind
    mbps: int | None = Field(None, ge=1, le=1_000_000, description="For reads and writes together")
    iops: int | None = Field(None, ge=1, le=100_000_000)


class DeclarationOut(Out):
    id: int
    volume: str
    kind: DeclaredKind
    mbps: int | None
    iops: int | None
    made_by: str
    made_at: datetime


class SystemChange(In):
    """Keys that are left out stay as they are."""

    environment: Environment | None = Field(None, description="Needs an administrator, since it changes severities")
    description: Line | None = None
    application_only: bool | None = None
    database_system_id: RowId | None = Field(None, description="null removes the link")


class Draft(NamedTuple):
    """A policy that has been read and is valid."""

    text: str
    policy: Policy
    document: JsonObject


class PolicyIn(In):
    text: str | None = Field(None, description="The policy file, in TOML")
    document: JsonObject | None = Field(None, description="Instead of `text`: the same keys as JSON")

    def draft(self) -> Draft:
        if (self.text is None) == (self.document is None):
            raise Invalid("Give either text or document.")
        try:
            if self.document is not None:
                # Checked before it is written as TOML, which cannot hold all that JSON can.
                policy_of(self.document, rule_settings())
            text = tomli_w.dumps(self.document or {}) if self.text is None else self.text
            return Draft(plain_text(text), read_policy(text, rule_settings()), load_document(plain_text(text)))
        except (BadPolicy, BadValue) as error:
            raise Invalid(f"The policy is refused: {error}") from None


class PolicySaveIn(PolicyIn):
    comment: Line = ""
    based_on: int | None = Field(None, description="The version that was edited; 409 if it is no longer in force")


class PolicyVersionOut(Out):
    version: int = Field(BUILT_IN_POLICY_VERSION, description="0 is the rules' own defaults")
    text: str = versions.BUILT_IN_TEXT
    comment: str = ""
    made_by: str | None = None
    made_at: datetime | None = None


class PolicyOut(PolicyVersionOut):
    document: JsonObject
    hosts_to_judge: int = Field(description="How many hosts still have to be checked, for this or another reason")


class PolicyChoicesOut(Out):
    role_keys: list[str]
    cache: dict[str, list[str]] = Field(description="The default for each role key")
    vg_names: dict[str, list[str]]
    lv_names: dict[str, list[str]]
    size_figures: list[str]
    unknown_sizes: list[str] = Field(description="Sizes in use whose cached or uncached limit is not known")
