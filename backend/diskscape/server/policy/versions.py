"""The versions of the policy. Each is kept as the text of its file."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from diskscape.core.policy.file import read_policy
from diskscape.core.policy.model import HostPolicy, Policy
from diskscape.core.policy.schema import FORMAT
from diskscape.core.rules import rule_settings
from diskscape.server.db.policy import BUILT_IN_POLICY_VERSION, PolicyVersion, System

BUILT_IN_TEXT = f"format = {FORMAT}\n"
_LATEST = select(PolicyVersion).order_by(PolicyVersion.version.desc()).limit(1)
IN_FORCE_COLUMNS = (
    _LATEST.with_only_columns(PolicyVersion.version).scalar_subquery().label("policy_version"),
    _LATEST.with_only_columns(PolicyVersion.text).scalar_subquery().label("policy_text"),
)
"""For a statement that fetches the policy along with other things. `in_force_of` reads its row."""
_IN_FORCE = select(*IN_FORCE_COLUMNS)


def latest(db: Session) -> PolicyVersion | None:
    return db.scalar(_LATEST)


def text_in_force(db: Session) -> str:
    return row.text if (row := latest(db)) else BUILT_IN_TEXT


def in_force(db: Session) -> tuple[int, Policy]:
    return in_force_of(db.execute(_IN_FORCE).one())


def in_force_of(row: Row[*tuple[Any, ...]]) -> tuple[int, Policy]:
    return row.policy_version or BUILT_IN_POLICY_VERSION, _read(row.policy_text or BUILT_IN_TEXT)


def rules_off(policy: Policy, systems: Sequence[System]) -> list[str]:
    """The rules that are off for any of the systems, or with none for a host that has no SID."""
    seen = [HostPolicy(policy, each.landscape, {each.sid: each.environment}).of(each.sid) for each in systems]
    return sorted({rule for each in seen or [HostPolicy(policy).of(None)] for rule in each.rules_off})


@lru_cache(maxsize=2)
def _read(text: str) -> Policy:
    return read_policy(text, rule_settings(), is_stored=True)
