"""The search for input whose cost grows faster than its length: a piece of a seed is repeated, and the result timed."""

import random
import signal
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from tests.fuzz.targets import targets

# For a line just under the longest, and for a larger piece: the CPU seconds that it may add. At the first rate,
# a whole report of such lines takes about half a minute.
_ALLOWED = {8_000: 0.015, 300_000: 1.5}
_PER_LINE = 0.0003
"""Allowed on top, since the number of lines has a limit of its own."""
_ENDINGS = (b"", b"!", b"\n", b' "')
_FILLERS = (b" ", b"\n", b"a", b"1", b"/", b"/a", b" a", b"A ", b" 1", b",", b"-", b"[", b"{", b'"', b"\\", b"=", b"@")


class _TooSlow(BaseException):
    pass


def slow_inputs(seconds) -> Iterator[tuple[str, str, bytes]]:
    """Each with its target and the line of the product at which its time ran out. Each line is named once."""
    chance, end, seen = random.Random(), time.monotonic() + seconds, set()
    signal.signal(signal.SIGVTALRM, _interrupt)
    chosen = [(name, target) for name, target in targets().items() if not name.startswith(("judge", "archive"))]
    while time.monotonic() < end:
        name, target = chance.choice(chosen)
        size = chance.choices(list(_ALLOWED), weights=(30, 1))[0]
        seed = _excerpt(chance, chance.choice(target.seeds))
        data = _stretched(chance, seed, size)
        start = time.process_time()
        target.run(seed)
        allowed = 2 * (time.process_time() - start) + _ALLOWED[size] + _PER_LINE * data.count(b"\n")
        # A second try rules out a first import, and the garbage collector.
        if _overrun(target, data, allowed) and (place := _overrun(target, data, allowed)) and place not in seen:
            seen.add(place)
            yield name, place, data


def _excerpt(chance, seed):
    """Of a table, the first line and a few others, which is quicker to read than all of it."""
    if seed.lstrip().startswith((b"{", b"format")):
        return seed
    first, *rest = seed.split(b"\n")
    start = chance.randint(0, len(rest))
    return b"\n".join([first, *rest[start : start + 3]])


def _stretched(chance, seed, size):
    place = chance.randint(0, len(seed))
    piece = (
        chance.choice([seed[place : place + chance.choice((1, 2, 3, 5, 8, 13, 40))], chance.choice(_FILLERS)]) or b" "
    )
    rest = seed[place:] if chance.random() < 0.5 else chance.choice(_ENDINGS)
    return seed[:place] + piece * (size // len(piece)) + rest


def _overrun(target, data, allowed):
    signal.setitimer(signal.ITIMER_VIRTUAL, allowed)
    try:
        target.run(data)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _TooSlow as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((each for each in reversed(frames) if "/diskscape/" in each.filename), frames[0])
        return f"{Path(frame.filename).name}:{frame.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def _interrupt(*_):
    raise _TooSlow
