"""Operators' corrections to the SIDs and roles that a host's paths suggest, and their word on its storage."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from diskscape.core.model.areas import Correction
from diskscape.core.model.stores import Declaration
from diskscape.server.db.policy import HostCorrection, StoreDeclaration

_CORRECTED = select(HostCorrection).where(HostCorrection.host_id.in_(bindparam("hosts"))).order_by(HostCorrection.id)
_DECLARED = (
    select(StoreDeclaration).where(StoreDeclaration.host_id.in_(bindparam("hosts"))).order_by(StoreDeclaration.id)
)


def rows_of(db: Session, *host_ids: int) -> list[HostCorrection]:
    return list(db.scalars(_CORRECTED, {"hosts": host_ids}))


def as_correction(row: HostCorrection) -> Correction:
    return Correction(row.mount, row.sid, row.role, row.database, row.disk)


def declared_of(db: Session, *host_ids: int) -> list[StoreDeclaration]:
    return list(db.scalars(_DECLARED, {"hosts": host_ids}))


def as_declaration(row: StoreDeclaration) -> Declaration:
    return Declaration(row.volume, row.kind, row.mbps, row.iops)
