"""Tables of the policy, of systems and of operators' corrections."""

from datetime import datetime

from sqlalchemy import ForeignKey, Text, UniqueConstraint, bindparam, false, select, true
from sqlalchemy.orm import Mapped, Session, mapped_column

from diskscape.core.model.areas import CorrectedRole, Database
from diskscape.core.model.levels import Environment
from diskscape.core.model.stores import DeclaredKind
from diskscape.server.db.base import Base, Key
from diskscape.server.db.engine import upsert
from diskscape.server.db.hosts import Host
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE, InLandscape

BUILT_IN_POLICY_VERSION = 0


class PolicyVersion(Base):
    """The newest is in force. With none, the rules' defaults are."""

    __tablename__ = "policy_versions"

    version: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    text: Mapped[str]
    comment: Mapped[str]
    made_by: Mapped[str]
    made_at: Mapped[datetime]


class System(InLandscape, Base):
    """A SID within a landscape."""

    __tablename__ = "systems"
    __table_args__ = (UniqueConstraint("sid", "landscape_id"),)

    id: Mapped[Key]
    sid: Mapped[str]
    environment: Mapped[Environment] = mapped_column(Text, default="production")
    environment_is_chosen: Mapped[bool] = mapped_column(default=False, server_default=true())
    """Until an administrator chooses it, it follows the tags of the system's VMs."""
    description: Mapped[str] = mapped_column(default="")
    application_only: Mapped[bool] = mapped_column(default=False)
    database_system_id: Mapped[int | None] = mapped_column(ForeignKey("systems.id"), index=True)
    is_vacated: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Its hosts have all moved away with their history, so those who have only this landscape no longer see it."""

    @property
    def label(self) -> str:
        return self.sid if self.landscape == DEFAULT_LANDSCAPE else f"{self.sid} in {self.landscape}"

    @property
    def included_ids(self) -> list[int]:
        """A system includes the hosts and findings of the one that it names as its database."""
        return [self.id, *filter(None, [self.database_system_id])]


class StoreDeclaration(Base):
    __tablename__ = "declarations"
    __table_args__ = (UniqueConstraint("host_id", "volume"),)

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"))
    volume: Mapped[str]
    kind: Mapped[DeclaredKind] = mapped_column(Text)
    mbps: Mapped[int | None]
    iops: Mapped[int | None]
    made_by: Mapped[str]
    made_at: Mapped[datetime]


class HostCorrection(Base):
    __tablename__ = "corrections"

    id: Mapped[Key]
    host_id: Mapped[int] = mapped_column(ForeignKey("hosts.id"), index=True)
    mount: Mapped[str | None]
    sid: Mapped[str | None]
    role: Mapped[CorrectedRole | None] = mapped_column(Text)
    database: Mapped[Database | None] = mapped_column(Text)
    disk: Mapped[str | None]
    """Where `mount` is a LUN, the name of the disk that was there."""
    made_by: Mapped[str]
    made_at: Mapped[datetime]


_OUTSIDE_PRODUCTION = select(System.sid, System.environment).where(
    System.landscape_id == bindparam("landscape"), System.environment != "production"
)


def environments_around(db: Session, host: Host) -> dict[str, Environment]:
    """By SID, for the systems of its landscape that are not in production."""
    return dict(db.execute(_OUTSIDE_PRODUCTION, {"landscape": host.landscape_id}).all())


def system_id_of(db: Session, host: Host, sid: str) -> int:
    """The system is made when its SID is first seen in the host's landscape."""
    db.execute(upsert(db, System).values(sid=sid, landscape_id=host.landscape_id).on_conflict_do_nothing())
    system = db.scalars(select(System).filter_by(sid=sid, landscape_id=host.landscape_id)).one()
    system.is_vacated = False
    return system.id
