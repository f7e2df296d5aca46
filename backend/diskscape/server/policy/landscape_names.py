"""Keeps the policy's sections for "LANDSCAPE/SID" with their landscape when that gets another name."""

import re
from collections.abc import Collection, Mapping

import tomli_w
from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from diskscape.core.policy.file import load_document
from diskscape.server.db.landscapes import Landscape
from diskscape.server.errors import Invalid

_QUOTED_KEY = re.compile(r"""(["'])([^"'\n]+/\w{3})\1""")


def sections_of(text: str, landscape: str) -> dict[str, str]:
    """By SID."""
    named = {name: name.rpartition("/") for name in load_document(text).get("systems", ())}
    return {sid: name for name, (own, _, sid) in named.items() if own.casefold() == landscape.casefold()}


def current(db: Session, text: str) -> str:
    """A file that was written before a rename or a merge still has the former names."""
    successor = aliased(Landscape)
    former = select(Landscape.name, successor.name).join(successor, successor.id == Landscape.successor_id)
    moves = {
        section: f"{new}/{sid}" for old, new in db.execute(former) for sid, section in sections_of(text, old).items()
    }
    return rewritten(text, moves)


def rewritten(text: str, moves: Mapping[str, str], dropped: Collection[str] = ()) -> str:
    if not moves and not dropped:
        return text
    document = load_document(text)
    kept = [(moves.get(name, name), scope) for name, scope in document["systems"].items() if name not in dropped]
    folded = [name.casefold() for name, _ in kept]
    if twice := next((name for name, _ in kept if folded.count(name.casefold()) > 1), None):
        raise Invalid(f"The policy would have two sections for {twice}, under two names of its landscape. Join them.")
    document["systems"] = dict(kept)

    def renamed(key: re.Match[str]) -> str:
        return tomli_w.dumps({moves[key[2]]: 0}).removesuffix(" = 0\n") if key[2] in moves else key[0]

    # Replacing the keys in place keeps the comments, but it cannot drop a section or follow an escape.
    in_place = _QUOTED_KEY.sub(renamed, text)
    return in_place if not dropped and load_document(in_place) == document else tomli_w.dumps(document)
