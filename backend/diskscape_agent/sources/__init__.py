"""Where each capture file comes from.

A source is a function of the Host. It returns the file's text, a Substitute, or None when the host has no such thing;
it raises when the thing may exist and could not be read.
"""

import json
from typing import NamedTuple, Optional, Union


class Substitute(NamedTuple):
    """The second best that a source could get, and the error (if any) to record for the file it was asked for."""

    name: str
    text: str
    error: Optional[str]


Result = Union[str, Substitute, None]


def as_json(document: object) -> str:
    return json.dumps(document, indent=1) + "\n"
