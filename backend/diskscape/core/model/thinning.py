"""Makes fewer and longer samples of many, and keeps their peaks."""

from array import array
from collections.abc import Sequence
from itertools import groupby
from operator import add, mul

from diskscape.core.model.samples import MEASURED, UNKNOWN, Column, Columns, K, Samples, Values, filled

_COUNTED_BY: dict[Column, Column] = {"read_ms": "reads", "write_ms": "writes", "ms": "requests"}
_TOTALS: dict[Column, tuple[Column, Column]] = {"requests": ("reads", "writes"), "bytes": ("read_bytes", "write_bytes")}


def either(first: Sequence[float] | None, second: Sequence[float]) -> Sequence[float]:
    """Of each sample, the second figure where the first is unknown."""
    if first is None:
        return second
    if (whole := sum(first)) == whole:
        return first
    return [one if one == one else other for one, other in zip(first, second, strict=True)]


def total(columns: Columns, name: Column, count: int) -> Sequence[float]:
    """The requests or the bytes of reads and writes together."""
    read, write = _TOTALS[name]
    if read in columns and write in columns:
        return either(columns.get(name), list(map(add, columns[read], columns[write])))
    return columns.get(name) or filled(count)


def thinned(samples: Samples[K], step: int) -> Samples[K]:
    """One sample for each `step` seconds of the clock, from the first to the last of those that begin in it."""
    runs = (list(run) for _, run in groupby(range(len(samples)), lambda index: samples.starts[index] // step))
    cuts = [slice(run[0], run[-1] + 1) for run in runs]
    starts = array("q", [samples.starts[cut.start] for cut in cuts])
    ends = (samples.starts[cut.stop - 1] + samples.lengths[cut.stop - 1] for cut in cuts)
    lengths = array("q", [end - start for start, end in zip(starts, ends, strict=True)])
    series = {key: _thinned(columns, samples.lengths, cuts, lengths) for key, columns in samples.series.items()}
    return Samples(starts, lengths, series)


def _thinned(columns: Columns, lengths: Sequence[int], cuts: Sequence[slice], spans: Sequence[int]) -> Columns:
    count = len(lengths)
    requests, moved = total(columns, "requests", count), total(columns, "bytes", count)
    seconds = list(map(mul, lengths, either(columns.get("sampled"), filled(count, 1))))
    # Where sources that tell reads from writes alternate with others, each total is of all the samples.
    whole: dict[Column, Sequence[float]] = {"requests": requests, "bytes": moved}
    result: Columns = {}
    covered = _sums(seconds, cuts)
    for name, values in columns.items():
        if name in _COUNTED_BY:
            counts = columns.get(_COUNTED_BY[name]) or filled(count)
            result[name] = _means(values, list(map(mul, seconds, counts)), None, cuts)
        elif name not in ("peak_requests", "peak_bytes", "grain", "sampled"):
            result[name] = _means(whole.get(name, values), seconds, covered, cuts)
    present: Sequence[float] = moved
    if columns.keys() <= {*MEASURED, "grain", "sampled"}:
        present = next((columns[name] for name in MEASURED if name in columns), moved)
    else:
        result["peak_requests"] = _peaks(either(columns.get("peak_requests"), requests), cuts)
        result["peak_bytes"] = _peaks(either(columns.get("peak_bytes"), moved), cuts)
    known = [length if value == value else 0 for length, value in zip(seconds, present, strict=True)]
    result["grain"] = _peaks(either(columns.get("grain"), lengths), cuts)
    result["sampled"] = array("f", [sum(known[cut]) / span for cut, span in zip(cuts, spans, strict=True)])
    return result


def _sums(values: Sequence[float], cuts: Sequence[slice]) -> list[float]:
    return [sum(values[cut]) for cut in cuts]


def _means(
    values: Sequence[float], weights: Sequence[float], sums: Sequence[float] | None, cuts: Sequence[slice]
) -> Values:
    """`sums` are those of the weights, where several columns share them."""
    parts = list(map(mul, values, weights))
    if (whole := sum(parts)) != whole:
        sums = _sums([weight if part == part else 0 for weight, part in zip(weights, parts, strict=True)], cuts)
        parts = [part if part == part else 0 for part in parts]
    pairs = zip(cuts, sums or _sums(weights, cuts), strict=True)
    return array("f", [sum(parts[cut]) / weight if weight else UNKNOWN for cut, weight in pairs])


def _peaks(values: Sequence[float], cuts: Sequence[slice]) -> Values:
    # max passes over what is unknown, unless that comes first.
    return array("f", [peak if (peak := max(-1.0, *values[cut])) >= 0 else UNKNOWN for cut in cuts])
