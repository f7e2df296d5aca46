"""Reads a policy from its TOML file. Anything that is not understood refuses the whole file."""

import re
import tomllib
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from diskscape.core.policy.lines import KeyPath, line_of
from diskscape.core.policy.model import Policy
from diskscape.core.policy.order import figures_out_of_order
from diskscape.core.policy.schema import FORMAT, ROLE_KEYS, KnownRules, PolicyFile
from diskscape.core.sources.capture.text import printable

__all__ = ["FORMAT", "ROLE_KEYS", "BadPolicy", "BadValue", "load_document", "plain_text", "policy_of", "read_policy"]

_MOST_CHARACTERS = 256 << 10
_MOST_DOTS = 200
_CURES = {
    "bool_type": "it must be true or false, without quotes",
    "dict_type": "it must be a table of keys and values",
    "model_type": "it must be a table of keys and values",
    "list_type": "each pattern needs a heading in double brackets, as [[landscape.paths]]",
    "too_short": "the list is empty",
}


class BadPolicy(Exception):
    """The message names the line and the cause."""


class BadValue(Exception):
    def __init__(self, error: ErrorDetails) -> None:
        context = error.get("ctx", {})
        self.path: KeyPath = (*(key for key in error["loc"] if key != "[key]"), *context.get("keys", ()))
        keys = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key[:100]}" for key in self.path)
        cause = context.get("cause") or _CURES.get(error["type"], error["msg"])
        super().__init__(printable(f"{keys.lstrip('.')}: {cause}"))


def read_policy(text: str, rules: KnownRules, is_stored: bool = False) -> Policy:
    """A stored one stays in force even if its figures are out of order, since it was accepted once."""
    text = plain_text(text)
    try:
        return policy_of(load_document(text), rules, is_stored)
    except BadValue as error:
        raise BadPolicy(f"line {line_of(text, error.path)}: {error}") from None


def plain_text(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")


def load_document(text: str) -> dict[str, Any]:
    if len(text) > _MOST_CHARACTERS:
        raise BadPolicy(f"it is larger than {_MOST_CHARACTERS >> 10} KiB")
    for number, content in enumerate(text.split("\n"), 1):
        # tomllib takes the square of a dotted key's length, in time and in memory.
        if content.count(".") > _MOST_DOTS:
            raise BadPolicy(f"line {number}: it has more than {_MOST_DOTS} dots; break it into several lines")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        line = found[1] if (found := re.search(r"line (\d+)", place)) else text.rstrip().count("\n") + 1
        raise BadPolicy(printable(f"line {line}: it is not valid TOML: {cause[:200]}")) from None
    except (RecursionError, ValueError):
        raise BadPolicy("it is nested too deeply or holds a number that is too large") from None


def policy_of(document: dict[str, Any], rules: KnownRules, is_stored: bool = False) -> Policy:
    try:
        file = PolicyFile.model_validate(document, context=rules)
    except ValidationError as error:
        raise BadValue(error.errors()[0]) from None
    if not is_stored and (disorder := next(figures_out_of_order(file, rules), None)):
        raise BadValue(disorder)
    return file.policy()
