"""What a migration needs of a host, where the host does not meet it or is not known to."""

from dataclasses import dataclass

from diskscape.core.model.gaps import Gap


@dataclass(frozen=True)
class Obstacle:
    code: str
    text: str
    next_step: str
    command: str | None = None


Unmet = Obstacle | Gap
