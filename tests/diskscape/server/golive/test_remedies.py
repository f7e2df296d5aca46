"""A remedy is chosen by a phrase of the reason, so rewording a reason must not go unnoticed."""

import ast
from pathlib import Path

import diskscape
from diskscape.server.golive import remedies


def sentences(file):
    """Its strings, without docstrings."""
    nodes = list(ast.walk(ast.parse(file.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]


def test_every_phrase_is_still_said_somewhere():
    files = set(Path(diskscape.__file__).parent.rglob("*.py")) - {Path(remedies.__file__)}
    said = "\n".join(sentence for file in files for sentence in sentences(file))

    assert [phrase for phrases, _ in remedies.BY_PHRASE for phrase in phrases if phrase not in said] == []
