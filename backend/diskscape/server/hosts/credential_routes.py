"""Routes for listing and revoking the credentials of agents."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import func, select

from diskscape.server.accounts.auth import Admin
from diskscape.server.db.base import existing
from diskscape.server.db.hosts import AgentCredential, Host
from diskscape.server.errors import Conflict
from diskscape.server.hosts import credentials
from diskscape.server.web import Id, Line, Out, Page, Paging, Server, count

router = APIRouter()


class CredentialHost(Out):
    id: int
    name: str
    landscape: str
    heard_at: datetime | None


class AgentCredentialOut(Out):
    id: int
    host: CredentialHost
    created_at: datetime
    revoked_at: datetime | None
    revoked_by: str | None = Field(description="Null if it ended because another machine replaced this one")
    shared_with: list[str] = Field(description="The other hosts, clones, whose agents use the same secret")


@router.get("/agent-credentials")
def list_agent_credentials(
    _: Admin, paging: Paging, server: Server, q: Annotated[Line, Query(description="Part of a host's name")] = ""
) -> Page[AgentCredentialOut]:
    query = select(AgentCredential).join(Host).where(func.lower(Host.name).contains(q.lower(), autoescape=True))
    with server.reading() as db:
        rows = db.scalars(paging.of(query.order_by(Host.name, AgentCredential.id.desc()))).all()
        same_secrets = AgentCredential.secret_hash.in_({row.secret_hash for row in rows})
        in_force = db.scalars(select(AgentCredential).where(same_secrets, AgentCredential.revoked_at.is_(None))).all()
        items = [
            AgentCredentialOut(
                id=row.id,
                host=CredentialHost.model_validate(row.host),
                created_at=row.created_at,
                revoked_at=row.revoked_at,
                revoked_by=row.revoked_by,
                shared_with=sorted(
                    each.host.name for each in in_force if each.secret_hash == row.secret_hash and each is not row
                ),
            )
            for row in rows
        ]
        return Page(items=items, total=count(db, query))


@router.delete("/agent-credentials/{credential_id}", status_code=204)
def revoke_agent_credential(credential_id: Id, admin: Admin, server: Server) -> None:
    """Also revokes those of the hosts in `shared_with`. A host keeps its history, and falls silent."""
    with server.transaction() as db:
        credential = existing(db, AgentCredential, credential_id, "agent credential")
        if credential.revoked_at and not credential.revoked_by:
            raise Conflict("This credential has already ended, when another machine replaced its host.")
        credentials.revoke(db, admin, credential)
