"""Turns the growth of Linux's I/O counters into rates."""

from collections.abc import Sequence

from diskscape.core.model.load import Device
from diskscape.core.model.samples import SPLIT, UNKNOWN, Collector

_SECTOR = 512  # Whatever the disk's own sector size.
_WRAP = 1 << 32  # Of a disk's milliseconds, which a busy disk reaches within a day.
# Far beyond any real storage, so only a damaged counter gets there.
_MOST_REQUESTS, _MOST_BYTES, _MOST_MS = 10**8, 10**12, 3_600_000


def put_growth(collector: Collector[Device], device: Device, growth: Sequence[int], seconds: float) -> None:
    """`growth` is of reads, their sectors and their milliseconds, then the same for writes. NFS counts bytes.

    A count that fell was reset, as when a disk is attached again, and leaves the interval unknown.
    """
    reads, read, read_ms, writes, written, write_ms = growth
    if not device.export:
        read, written = read * _SECTOR, written * _SECTOR
    if min(reads, read, writes, written) < 0:
        return
    if reads + writes > _MOST_REQUESTS * seconds or read + written > _MOST_BYTES * seconds:
        return
    rates = reads / seconds, writes / seconds, read / seconds, written / seconds
    collector.put(device, SPLIT, (*rates, _latency(read_ms, reads), _latency(write_ms, writes)))


def _latency(ms: int, requests: int) -> float:
    if ms < -_WRAP // 2:
        ms += _WRAP
    # Older kernels leave md's times at 0, which does not mean that it takes none.
    return ms / requests if 0 < ms <= _MOST_MS * requests else UNKNOWN
