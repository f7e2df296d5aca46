"""A host's files, as text."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_BYTES = 16 << 20
MAX_FILES = 200


class UnusableCapture(Exception):
    """The input is no capture; the message names the cause."""


@dataclass(frozen=True)
class Capture:
    files: Mapping[str, str]
    errors: Mapping[str, str] = field(default_factory=dict)
    """Why a file could not be collected, by file name."""
