"""What marks a VM as one of SAP's before any report has come from it."""

import re
from dataclasses import dataclass
from typing import Literal

from diskscape.core.model.areas import Database
from diskscape.core.model.levels import Environment

SignCode = Literal["administrator", "sap-center", "sid-tag", "name-pattern", "framework-name"]
"""Strongest first."""
Tier = Literal["database", "application"]
"""A VM that is both counts as a database."""

SID_TAGS = ("sid", "sapsid")
TIER_TAGS = ("saprole", "saptier", "role", "tier")
DATABASE_TAGS = ("database", "databasetype", "db", "dbtype", "dbms")


def tag_name(name: str) -> str:
    """The form in which the names of tags are compared."""
    return re.sub(r"[\s_-]", "", name).casefold()


@dataclass(frozen=True, kw_only=True)
class Placing:
    """Where a VM belongs, as far as one source tells."""

    sids: tuple[str, ...] = ()
    tier: Tier | None = None
    database: Database | None = None
    environment: Environment | None = None
    landscape: str | None = None


# The server stores this record as JSON, so every field added later needs a default.
@dataclass(frozen=True, kw_only=True)
class Sign(Placing):
    code: SignCode
    sentence: str
