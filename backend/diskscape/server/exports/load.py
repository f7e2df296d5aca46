"""The load of a host or a system as rows, at the finest step that suits the period."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from fastapi.responses import StreamingResponse

from diskscape.core.limits.tables import MB
from diskscape.server.accounts.auth import Caller
from diskscape.server.db.hosts import Host
from diskscape.server.exports.sheets import Cell, Format, download
from diskscape.server.load import blocks, graphs, periods
from diskscape.server.load.episodes import seconds_of, time_of
from diskscape.server.load.schemas import PeriodIn, SeriesOut

_WIDTHS = {"Host": 16, "Volume": 36, "Start (UTC)": 18} | dict.fromkeys(
    [
        *("Seconds", "IOPS", "Peak IOPS", "IOPS limit", "MB/s", "Peak MB/s", "MB/s limit"),
        *("Read latency (ms)", "Write latency (ms)", "Latency (ms)"),
    ],
    14,
)


def export_load(
    caller: Caller, kind: Format, host_id: int | None, system_id: int | None, period: PeriodIn
) -> StreamingResponse:
    with caller.reading() as db:
        hosts = periods.hosts_of(db, host_id, system_id)
        asked = [(host, *periods.period_of(db, host, period, caller.now)) for host in hosts]
    return download("load", kind, _WIDTHS, (row for each in asked for row in _rows(caller, *each)), caller.now)


def _rows(caller: Caller, host: Host, since: datetime, until: datetime) -> Iterator[Sequence[Cell]]:
    """A time with no samples has no row."""
    with caller.reading() as db:
        load = blocks.read(db, host.id, seconds_of(since), seconds_of(until)).load
        found = graphs.series_of(load, periods.by_layout(db, host, load, since, until), since, until)
    for series in found:
        for index, start in enumerate(map(time_of, load.starts)):
            if series.iops[index] is not None:
                yield host.name, series.label, start, load.lengths[index], *_figures(series, index, start)


def _figures(series: SeriesOut, index: int, at: datetime) -> list[Cell]:
    limits = next((each for each in reversed(series.limits) if each.since <= at), series.limits[0])
    iops, throughput = (limit.base if limit.is_known else None for limit in (limits.iops, limits.throughput))
    rates = (series.bytes_per_s[index], series.peak_bytes_per_s[index], throughput)
    return [
        *(series.iops[index], series.peak_iops[index], iops),
        *(None if rate is None else round(rate / MB, 2) for rate in rates),
        *(series.read_ms[index], series.write_ms[index], series.ms[index]),
    ]
