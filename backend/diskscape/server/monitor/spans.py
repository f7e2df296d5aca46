"""Which parts of a period Azure Monitor still has to be asked for. Times are in seconds since 1970."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from diskscape.core.sources.load.monitor import MINUTE
from diskscape.server.load.blocks import DAY, HOUR

RETENTION = 93 * DAY
SETTLED_AFTER = 10 * MINUTE
"""Later points may still arrive, so they are read again."""
_COMPLETE_AFTER = 3 * MINUTE
_UNIT = 300
"""Spans begin and end with a point of NetApp Files."""
_MOST_POINTS = 720
_STEPS = ((2 * DAY, MINUTE), (8 * DAY, 900), (float("inf"), HOUR))


class Span(NamedTuple):
    since: int
    until: int
    step: int = MINUTE
    expires: int | None = None
    """When it is forgotten."""
    problem: str | None = None


def current(rows: Iterable[Sequence[Any]], now: int) -> list[Span]:
    spans = (span for span in map(Span._make, rows) if span.until > now - RETENTION and span.since <= now)
    return [span for span in spans if span.expires is None or now < span.expires <= now + DAY]


def floor(time: int, unit: int = _UNIT) -> int:
    return time - time % unit


def spans_for(since: int, until: int, now: int) -> list[Span]:
    """In whole hours where it can, since finer samples displace a coarse one whole."""
    since, until = max(since, now - RETENTION + HOUR), min(until, now)
    step = next(step for longest, step in _STEPS if until - since <= longest + HOUR)
    start, end = floor(since, HOUR), min(-floor(-until, HOUR), floor(now - _COMPLETE_AFTER))
    edge = start if step == MINUTE else min(end, floor(now - HOUR, HOUR))
    return [span for span in (Span(start, edge, step), Span(edge, end)) if since < until and span.since < span.until]


def uncovered(since: int, until: int, covered: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for start, end in [*sorted(covered), (until, until)]:
        if since < min(start, until):
            yield since, min(start, until)
        since = max(since, end)


def next_missing(wanted: Iterable[Span], held: Sequence[Span]) -> Span | None:
    """As much as one request may ask for."""
    for span in wanted:
        for since, until in uncovered(span.since, span.until, (it[:2] for it in held if it.step <= span.step)):
            since = floor(since, span.step)
            return Span(since, min(-floor(-until, span.step), since + _MOST_POINTS * span.step), span.step)
    return None


def compacted(spans: Iterable[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(
        (each for each in spans if each.since < each.until), key=lambda it: (it.step, it.expires or 0, it.since)
    ):
        if kept and kept[-1][2:] == span[2:] and span.since <= kept[-1].until:
            kept[-1] = kept[-1]._replace(until=max(kept[-1].until, span.until))
        else:
            kept.append(span)
    return kept
