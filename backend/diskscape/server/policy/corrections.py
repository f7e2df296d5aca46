"""Operators' corrections to the SIDs and roles that a host's paths suggest, and their word on its storage."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.model.areas import Correction
from diskscape.core.model.stores import Declaration
from diskscape.server.db.policy import HostCorrection, StoreDeclaration


def rows_of(db: Session, *host_ids: int) -> list[HostCorrection]:
    return list(
        db.scalars(select(HostCorrection).where(HostCorrection.host_id.in_(host_ids)).order_by(HostCorrection.id))
    )


def as_correction(row: HostCorrection) -> Correction:
    return Correction(row.mount, row.sid, row.role, row.database, row.disk)


def declared_of(db: Session, *host_ids: int) -> list[StoreDeclaration]:
    query = select(StoreDeclaration).where(StoreDeclaration.host_id.in_(host_ids))
    return list(db.scalars(query.order_by(StoreDeclaration.id)))


def as_declaration(row: StoreDeclaration) -> Declaration:
    return Declaration(row.volume, row.kind, row.mbps, row.iops)
