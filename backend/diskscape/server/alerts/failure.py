"""Why a message did not reach a reader."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    reason: str
    """Viewers see it, so it never holds a secret."""
    is_final: bool = False
    """Whether the receiver said that trying again is pointless."""
