"""Enrols hosts, manages enrolment tokens and agent credentials, and decides on clones."""

from sqlalchemy import select, update

from diskscape.core.sources.evidence import MachineIdentity
from diskscape.server.accounts import attempts
from diskscape.server.accounts.auth import Caller
from diskscape.server.accounts.browser import Client
from diskscape.server.accounts.secrets import hash_token
from diskscape.server.db.audit import audit, fields
from diskscape.server.db.base import existing
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import AgentCredential, EnrolmentToken, Host, HostClaim
from diskscape.server.db.landscapes import landscape_id_of
from diskscape.server.db.text_search import has_text
from diskscape.server.errors import Conflict, Unauthenticated
from diskscape.server.hosts import claims, enrolment, matching, outsiders, schemas
from diskscape.server.runtime import Runtime
from diskscape.server.web import Page, Paging, count


def enrolment_token_id(runtime: Runtime, secret: str | None, client: Client) -> int:
    with runtime.reading() as db:
        token = db.scalar(select(EnrolmentToken).where(EnrolmentToken.token_hash == hash_token(secret or "")))
    if token and not token.revoked_at and token.expires_at > runtime.now():
        return token.id
    if secret:
        attempts.count(runtime, enrolment.BAD_TOKENS.on(client.network))
    raise Unauthenticated("The enrolment token is unknown, expired or revoked. Make a new one on the Add host page.")


def enrol(runtime: Runtime, token_id: int, body: schemas.EnrolmentIn) -> tuple[schemas.EnrolmentOut, bool]:
    """The host, and whether its agent is new."""
    attempts.count(runtime, enrolment.BY_TOKEN.on(token_id))
    identity = MachineIdentity(str(body.dmi_uuid) if body.dmi_uuid else None, body.resource_id or None)
    machine = claims.Machine(body.hostname, identity, hash_token(body.secret))
    with runtime.transaction() as db:
        result = enrolment.enrol(db, token_id, machine, runtime.now())
    if isinstance(result, HostClaim):
        raise claims.refusal(result)
    host, is_new = result
    return schemas.EnrolmentOut(host_id=host.id, name=host.name, landscape=host.landscape), is_new


def list_agent_credentials(caller: Caller, paging: Paging, q: str) -> Page[schemas.AgentCredentialOut]:
    query = select(AgentCredential).join(Host).where(has_text(Host.name, q))
    with caller.reading() as db:
        rows = db.scalars(paging.of(query.order_by(Host.name, AgentCredential.id.desc()))).all()
        same_secrets = AgentCredential.secret_hash.in_({row.secret_hash for row in rows})
        in_force = db.scalars(select(AgentCredential).where(same_secrets, claims.IN_FORCE)).all()
        items = [
            schemas.AgentCredentialOut(
                **fields(row, "id", "host", "created_at", "revoked_at", "revoked_by"),
                shared_with=sorted(
                    each.host.name for each in in_force if each.secret_hash == row.secret_hash and each is not row
                ),
            )
            for row in rows
        ]
        return Page(items=items, total=count(db, query))


def revoke_agent_credential(caller: Caller, credential_id: int) -> None:
    """Revokes the secret, and so its clones' credentials too: whoever has it could report as any of them."""
    with caller.transaction() as db:
        credential = existing(db, AgentCredential, credential_id, "agent credential")
        if credential.revoked_at and not credential.revoked_by:
            raise Conflict("This credential has already ended, when another machine replaced its host.")
        lock(db, claims.HOSTS_LOCK)
        revoked = matching.in_force(db, credential.secret_hash)
        for each in revoked:
            each.revoked_at, each.revoked_by = caller.now, caller.name
            audit(
                db, caller, "agent-credential.revoke", each.host.name, before=fields(each, "id", "host_id"), about=each
            )
        if revoked:
            # Accepting one of these would bring the secret back.
            waiting = (HostClaim.secret_hash == credential.secret_hash, HostClaim.decision.is_(None))
            db.execute(update(HostClaim).where(*waiting).values(decision="dismissed"))


def list_enrolment_tokens(caller: Caller, paging: Paging) -> Page[schemas.EnrolmentTokenOut]:
    with caller.reading() as db:
        return paging.page(db, select(EnrolmentToken).order_by(EnrolmentToken.id.desc()), schemas.EnrolmentTokenOut)


def create_enrolment_token(
    caller: Caller, body: schemas.EnrolmentTokenIn, url: str
) -> schemas.EnrolmentTokenWithSecret:
    with caller.transaction() as db:
        token, secret = enrolment.create_token(db, caller, body.name, body.landscape, body.expires_in_days)
    return schemas.EnrolmentTokenWithSecret(
        token=schemas.EnrolmentTokenOut.model_validate(token),
        secret=secret,
        lines=enrolment.enrolment_lines(url, secret),
        warning=enrolment.address_warning(url),
    )


def revoke_enrolment_token(caller: Caller, token_id: int) -> None:
    with caller.transaction() as db:
        if not (token := existing(db, EnrolmentToken, token_id, "enrolment token")).revoked_at:
            token.revoked_at = caller.now
            audit(db, caller, "enrolment-token.revoke", f"enrolment token {token.id}", about=token)


def list_host_claims(caller: Caller, paging: Paging) -> Page[schemas.ClaimOut]:
    query = select(HostClaim).where(HostClaim.decision.is_(None)).order_by(HostClaim.id)
    with caller.reading() as db:
        return paging.page(db, query, schemas.ClaimOut)


def decide_host_claim(caller: Caller, claim_id: int, body: schemas.DecisionIn) -> None:
    with caller.transaction() as db:
        lock(db, claims.HOSTS_LOCK)
        claim = existing(db, HostClaim, claim_id, "refused machine")
        if claim.decision:
            raise Conflict("Someone has decided on this machine already.")
        machine = claims.Machine(claim.hostname, MachineIdentity(claim.dmi_uuid, claim.resource_id), claim.secret_hash)
        host = claim.existing_host
        before = fields(host, "id", "name", "dmi_uuid", "resource_id")
        if body.decision != "dismissed":
            outsiders.refuse(db, None, machine.identity)
        # A copy has the tags of its original, so a sweep has often found it already.
        found = matching.discovered_as(db, machine)
        if body.decision == "new":
            if claim.resource_id is not None and claim.resource_id == host.resource_id:
                raise Conflict(
                    f"This is the same Azure VM as {host.name}, so it can only be accepted as its replacement."
                )
            claim.landscape_id = landscape_id_of(db, body.landscape or claim.landscape)
            db.flush()
            db.refresh(claim)
            if found:
                (matching.send_to if body.landscape else matching.take_over)(db, found, claim.landscape, caller.now)
            claims.bind(db, found or Host(landscape_id=claim.landscape_id, created_at=caller.now), machine, caller.now)
        elif body.decision == "replacement":
            current = (AgentCredential.host_id == host.id, claims.IN_FORCE)
            db.execute(update(AgentCredential).where(*current).values(revoked_at=caller.now))
            claims.bind(db, host, machine, caller.now)
            if found:
                claims.give_way(db, caller, found, host)
        claim.decision = body.decision
        after = fields(claim, "decision", "landscape", "dmi_uuid", "resource_id")
        audit(db, caller, "host.decide-claim", claim.hostname, before, after, about=[claim, host])
