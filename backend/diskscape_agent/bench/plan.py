"""What the person asked for."""

from typing import List, NamedTuple

from diskscape_agent.bench.profiles import Profile
from diskscape_agent.bench.sizes import GIB

DEFAULT_SIZE = 8 * GIB
DEFAULT_RUNTIME = 60
LONGEST_RUNTIME = 4 * 3600


class Plan(NamedTuple):
    profiles: List[Profile]
    size: int
    runtime: int
    warm: bool
    forced: bool
