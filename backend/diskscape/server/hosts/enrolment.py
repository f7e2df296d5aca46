"""Enrolment tokens, and trading one for a host's own credential."""

import shlex
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from diskscape.core.sources.evidence import MachineIdentity
from diskscape.server.accounts.attempts import Limit
from diskscape.server.accounts.secrets import hash_token, new_token
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import EnrolmentToken, Host, HostClaim
from diskscape.server.db.landscapes import landscape_id_of, name_for_new_hosts
from diskscape.server.errors import Conflict, Forbidden
from diskscape.server.hosts import claims, matching, outsiders

AGENT_FILE = "diskscape-agent.pyz"
_RESOURCE_ID = "Azure resource id"
# A good token is never refused for its address, which a whole roll-out may share with one mistyped host.
BAD_TOKENS = Limit("enrolments with a bad token from this address", 30, timedelta(minutes=15))
BY_TOKEN = Limit("enrolments with this token", 10_000, timedelta(hours=1))


def create_token(db: Session, actor: Actor, name: str, landscape: str, days: int) -> tuple[EnrolmentToken, str]:
    secret = new_token("dse")
    landscape_id = landscape_id_of(db, name_for_new_hosts(db, landscape))
    token = EnrolmentToken(name=name, landscape_id=landscape_id, token_hash=hash_token(secret))
    token.is_limited = actor.reach is not None
    token.created_by, token.created_at, token.expires_at = (
        actor.name,
        actor.now,
        actor.until(actor.now + timedelta(days=days)),
    )
    db.add(token)
    db.flush()
    audit(
        db,
        actor,
        "enrolment-token.create",
        f"enrolment token {token.id}",
        after=fields(token, "name", "landscape"),
        about=token,
    )
    return token, secret


def enrolment_lines(url: str, secret: str) -> str:
    return (
        f"curl -fsS -o {AGENT_FILE} {shlex.quote(f'{url}/{AGENT_FILE}')} &&\n"
        f"sudo sh {AGENT_FILE} enrol --server {shlex.quote(url)} --token {secret}"
    )


def address_warning(url: str) -> str | None:
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "::1") or (parts.hostname or "").startswith("127."):
        problem = f"Other machines cannot reach {url}"
    elif parts.scheme != "https":
        problem = f"The agent refuses plain HTTP to {url}"
    else:
        return None
    return (
        f"{problem}. Serve Diskscape over HTTPS (diskscape serve --host 0.0.0.0 --tls-cert FILE --tls-key FILE, or "
        "behind a proxy) and set DISKSCAPE_PUBLIC_URL to its address."
    )


def enrol(db: Session, token_id: int, machine: claims.Machine, now: datetime) -> tuple[Host, bool] | HostClaim:
    """The host and whether its agent is new, or the claim that awaits an administrator."""
    lock(db, claims.HOSTS_LOCK)
    if matching.was_revoked(db, machine.secret_hash):
        raise Forbidden(matching.REVOKED)
    token = db.get_one(EnrolmentToken, token_id)
    bound = matching.in_force(db, machine.secret_hash)
    if own := next((each for each in bound if not claims.differs(each, machine.identity)), None):
        return own.host, False
    resembled = (bound[0].host, "credential") if bound else _resembled_host(db, machine, token.landscape_id)
    is_elsewhere = resembled and resembled[0].landscape_id != token.landscape_id
    if is_elsewhere and token.is_limited:
        raise Conflict(outsiders.REFUSAL)
    if resembled and not _can_take_over(*resembled, machine):
        host, part = resembled
        named = "a host of another landscape" if is_elsewhere else f"the host {host.name}"
        reason = f"This machine enrolled with the same {part} as {named}"
        reason += f", but has another {other}." if (other := claims.differs(host, machine.identity)) else "."
        claim = claims.record(db, machine, token.landscape_id, host, reason, now)
        claim.decision = None
        return claim
    host = resembled[0] if resembled else Host(landscape_id=token.landscape_id, created_at=now)
    if host.origin == "azure":
        matching.take_over(db, host, token.landscape, now)
    known = MachineIdentity(host.dmi_uuid, host.resource_id)
    claims.bind(db, host, machine, now)
    claims.learn(host, known)
    waiting = (HostClaim.secret_hash == machine.secret_hash, HostClaim.existing_host_id == host.id)
    db.execute(update(HostClaim).where(*waiting).values(decision="replacement"))
    token.hosts_enrolled += 1
    details = fields(host, "id", "landscape", "dmi_uuid", "resource_id")
    action = "host.take-over" if resembled else "host.enrol"
    audit(db, Actor(f"enrolment token {token.id}", now), action, host.name, after=details, about=host)
    return host, True


def _can_take_over(host: Host, same_part: str, machine: claims.Machine) -> bool:
    """A host that never had an agent goes to that of its VM. A namesake that is provably another VM is a copy."""
    return host.origin != "agent" and (same_part == _RESOURCE_ID or not claims.differs(host, machine.identity))


def _resembled_host(db: Session, machine: claims.Machine, landscape_id: int) -> tuple[Host, str] | None:
    identity = machine.identity
    tests = {
        _RESOURCE_ID: identity.resource_id and [Host.resource_id == identity.resource_id],
        "DMI UUID": identity.dmi_uuid and [Host.dmi_uuid == identity.dmi_uuid],
        "name": [
            func.lower(Host.name) == func.lower(machine.hostname),
            Host.landscape_id == landscape_id,
            Host.origin != "azure",
        ],
    }
    for part, conditions in tests.items():
        if isinstance(conditions, list) and (host := db.scalar(select(Host).where(*conditions).order_by(Host.id))):
            return host, part
    found = matching.discovered(db, machine.hostname, identity)
    return (found[0], "VM") if len(found) == 1 and found[0] else None
