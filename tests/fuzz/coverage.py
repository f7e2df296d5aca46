"""The coverage-guided search for crashes. An input's first byte picks its target."""

import random
import re
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["diskscape"]):
    from diskscape.core.rules import catalogue
    from tests.fuzz.targets import targets

    catalogue()

TARGETS = list(targets().values())
_VALUE = re.compile(rb'"[^"\n]*"(?!:)|[\w./-]+')
_ODD_VALUES = (
    *(b"null", b"true", b"[]", b"{}", b"[{}]", b"[[]]", b'""', b'"/"', b'"\\ud800"', b'"\\u0000"', b"NaN", b"1e999"),
    *(b"0", b'"0"', b"-1", b"0.0", b"1e-320", b"9" * 18, b"9" * 400, "\u0663".encode(), "\u00b2".encode(), b"/", b""),
)


def run(data):
    if data:
        TARGETS[data[0] % len(TARGETS)].run(data[1:])


def mutate(data, max_size, seed):
    """Changed bytes alone seldom get past a JSON parser, so whole values and lines are changed too."""
    chance, head, body = random.Random(seed), data[:1], data[1:]
    values, lines = list(_VALUE.finditer(body)), body.split(b"\n")
    if not values or (how := chance.random()) < 0.4:
        body = atheris.Mutate(body, max_size - 1)
    elif how < 0.85:
        old, new = chance.choice(values), chance.choice([chance.choice(_ODD_VALUES), chance.choice(values)[0]])
        body = body[: old.start()] + new + body[old.end() :] if how < 0.75 else body.replace(old[0], new)
    else:
        lines[chance.randrange(len(lines))] = chance.choice([b"", chance.choice(lines)])
        body = b"\n".join(lines)
    return (head + body)[:max_size]


def main(folder, seconds):
    corpus = Path(folder, "corpus")
    corpus.mkdir()
    for place, target in enumerate(TARGETS):
        for number, seed in enumerate(target.seeds):
            (corpus / f"{place}-{number}").write_bytes(bytes([place]) + seed)
    options = [f"-max_total_time={seconds}", "-max_len=65536", "-timeout=60", f"-artifact_prefix={folder}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *options, "-verbosity=0", "-print_final_stats=1"], run, custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
