"""Turns the growth of Linux's I/O counters into rates."""

from collections.abc import Iterable, Sequence

from diskscape.core.model.load import Device
from diskscape.core.model.samples import SPLIT, UNKNOWN, Collector

_SECTOR = 512  # Whatever the disk's own sector size.
_WRAP = 1 << 32  # Of a disk's milliseconds, which a busy disk reaches within a day.
_WRAPPED = -_WRAP // 2
# Far beyond any real storage, so only a damaged counter gets there.
_MOST_REQUESTS, _MOST_BYTES, _MOST_MS = 10**8, 10**12, 3_600_000


def put_growths(collector: Collector[Device], growths: Iterable[tuple[Device, Sequence[int]]], seconds: float) -> None:
    """A growth is of reads, their sectors and their milliseconds, then the same for writes. NFS counts bytes.

    A count that fell was reset, as when a disk is attached again, and leaves the interval unknown.
    """
    most_requests, most_bytes = _MOST_REQUESTS * seconds, _MOST_BYTES * seconds
    for device, (reads, read, read_ms, writes, written, write_ms) in growths:
        if not device.export:
            read, written = read * _SECTOR, written * _SECTOR
        if reads < 0 or read < 0 or writes < 0 or written < 0:
            continue
        if reads + writes > most_requests or read + written > most_bytes:
            continue
        per_read, per_write = _latency(read_ms, reads), _latency(write_ms, writes)
        figures = reads / seconds, writes / seconds, read / seconds, written / seconds, per_read, per_write
        collector.put(device, SPLIT, figures)


def _latency(ms: int, requests: int) -> float:
    if ms < _WRAPPED:
        ms += _WRAP
    # Older kernels leave md's times at 0, which does not mean that it takes none.
    return ms / requests if 0 < ms <= _MOST_MS * requests else UNKNOWN
