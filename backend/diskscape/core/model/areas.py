"""What SAP keeps on a volume: databases, roles and SIDs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Database = Literal["ase", "hana", "oracle", "db2", "maxdb", "mssql"]
Role = Literal["log", "data", "system", "hadr-queue", "archive", "shared", "temp", "backup", "home", "sap", "other"]
"""Strictest first. `log` is the online log only, and `sap` is /usr/sap and /sapmnt."""
CorrectedRole = Literal[Role, "data-and-log"]
SID_PATTERN = r"[A-Z][A-Z0-9]{2}"
DATABASE_NAMES: dict[Database, str] = {
    "ase": "ASE",
    "hana": "HANA",
    "oracle": "Oracle",
    "db2": "Db2",
    "maxdb": "MaxDB",
    "mssql": "SQL Server",
}
ROLE_NAMES: dict[Role, str] = {
    "log": "log",
    "data": "data",
    "system": "system databases",
    "hadr-queue": "HADR queue",
    "archive": "archived log",
    "shared": "shared",
    "temp": "temp",
    "backup": "backup",
    "home": "home",
    "sap": "SAP files",
    "other": "unknown role",
}
DATA_AND_LOG: tuple[Role, ...] = ("data", "log")
_STRICTNESS = list(ROLE_NAMES)


@dataclass(frozen=True)
class Area:
    """One use of a volume, such as the log of the ASE database PRD."""

    role: Role
    database: Database | None = None
    sid: str | None = None
    folder: str | None = None
    """Where the folder listing found it, if the mount point does not show it."""
    suspected: bool = False
    """Whether it is only a guess."""

    @property
    def label(self) -> str:
        return " ".join(filter(None, [self.database and DATABASE_NAMES[self.database], ROLE_NAMES[self.role]]))

    @property
    def order(self) -> tuple[int, str, str, str]:
        return _STRICTNESS.index(self.role), self.sid or "~", self.database or "~", self.folder or ""


def sids_of(areas: Iterable[Area]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(area.sid for area in areas if area.sid))


@dataclass(frozen=True)
class Correction:
    """An operator's word on a mount, an ASM disk group or "LUN 4". With none, the SID of whatever has no SID."""

    mount: str | None
    sid: str | None = None
    role: CorrectedRole | None = None
    database: Database | None = None
    # The server keeps a digest of the repr, and one that moves counts as a change of policy.
    disk: str | None = field(default=None, repr=False)
    """The name of the disk at that LUN. The word is void for any other disk, and once the guest is known."""
