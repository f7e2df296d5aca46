"""Makes and hashes passwords and tokens."""

import hashlib
import secrets
from functools import cache
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

_hasher = PasswordHasher()
# Each check takes 64 MiB, and strangers can ask for one.
_turns = BoundedSemaphore(4)
# No look-alikes, since people type these from a terminal.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def new_token(prefix: str) -> str:
    return f"{prefix}_{secrets.token_urlsafe(32)}"


def hash_token(token: str) -> str:
    """Tokens are 256 random bits, so a fast hash is enough and lets them be looked up."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def new_password() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(4))


def hash_password(password: str) -> str:
    return _hasher.hash(password.encode(errors="replace"))


def password_matches(password_hash: str | None, password: str) -> bool:
    """With no hash it takes as long, so that timing does not tell which users exist."""
    try:
        with _turns:
            return _hasher.verify(password_hash or _decoy(), password.encode(errors="replace")) and bool(password_hash)
    except (VerificationError, InvalidHashError):
        return False


@cache
def _decoy() -> str:
    return hash_password(new_password())
