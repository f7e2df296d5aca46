"""The versions of the policy. Each is kept as the text of its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import tomli_w
from sqlalchemy import select
from sqlalchemy.orm import Session

from diskscape.core.policy.file import FORMAT, BadPolicy, BadValue, load_document, plain_text, policy_of, read_policy
from diskscape.core.policy.model import HostPolicy, Policy
from diskscape.core.rules import rule_settings
from diskscape.server.db.audit import Actor, audit, fields
from diskscape.server.db.base import JsonObject
from diskscape.server.db.engine import lock
from diskscape.server.db.hosts import Host
from diskscape.server.db.owed import owe_judging
from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION, PolicyVersion, System
from diskscape.server.errors import Conflict, Invalid

BUILT_IN_TEXT = f"format = {FORMAT}\n"


@dataclass(frozen=True)
class Draft:
    """A policy that has been read and found good."""

    text: str
    document: JsonObject
    policy: Policy

    @classmethod
    def of_text(cls, text: str) -> "Draft":
        try:
            return cls(
                plain_text(text), policy=read_policy(text, rule_settings()), document=load_document(plain_text(text))
            )
        except BadPolicy as error:
            raise Invalid(f"The policy is refused: {error}") from None

    @classmethod
    def of_document(cls, document: JsonObject) -> "Draft":
        try:
            policy_of(document, rule_settings())
        except BadValue as error:
            raise Invalid(f"The policy is refused: {error}") from None
        return cls.of_text(tomli_w.dumps(document))


def latest(db: Session) -> PolicyVersion | None:
    return db.scalar(select(PolicyVersion).order_by(PolicyVersion.version.desc()).limit(1))


def in_force(db: Session) -> tuple[int, Policy]:
    row = latest(db)
    return (row.version, _read(row.text)) if row else (BUILT_IN_POLICY_VERSION, Policy())


def rules_off(policy: Policy, systems: Sequence[System]) -> list[str]:
    """The rules that are off for any of the systems, or with none for a host that has no SID."""
    seen = [HostPolicy(policy, each.landscape, {each.sid: each.environment}).of(each.sid) for each in systems]
    return sorted({rule for each in seen or [HostPolicy(policy).of(None)] for rule in each.rules_off})


@lru_cache(maxsize=2)
def _read(text: str) -> Policy:
    return read_policy(text, rule_settings())


def save(db: Session, actor: Actor, draft: Draft, comment: str, based_on: int | None) -> PolicyVersion | None:
    """Returns the version in force, which is the earlier one if the text is the same."""
    lock(db, "policy")
    earlier = latest(db)
    version, text = (earlier.version, earlier.text) if earlier else (BUILT_IN_POLICY_VERSION, BUILT_IN_TEXT)
    if based_on not in (None, version):
        raise Conflict(f"The policy is at version {version}, not {based_on}. Load it again and repeat your change.")
    if draft.text == text:
        return earlier
    row = PolicyVersion(version=version + 1, text=draft.text, comment=comment, made_by=actor.name, made_at=actor.now)
    db.add(row)
    audit(db, actor, "policy.save", f"version {row.version}", {"text": text}, fields(row, "text", "comment"))
    owe_judging(db, db.scalars(select(Host.id).where(Host.retired_at.is_(None))).all(), actor.now)
    return row
