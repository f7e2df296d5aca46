"""Azure Monitor's metrics: which ones to ask for, and their answers as load."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from diskscape.core.model.load import VM_CACHED, VM_UNCACHED, Load
from diskscape.core.model.samples import MEASURED, Collector, Column
from diskscape.core.sources.parsing import Json, Unreadable

MINUTE = 60
INTERVALS = {MINUTE: "PT1M", 300: "PT5M", 900: "PT15M", 3600: "PT1H"}
_BY_LUN = "lun-*"
# A VM has at most 64 data disks. Without `top`, Azure answers for ten of them.
_TOP = 100
_AT_THE_LIMIT = 90
_TIMES = TypeAdapter(tuple[AwareDatetime, AwareDatetime])

_RATES: dict[str, Column] = {
    "Read Operations/Sec": "reads",
    "Write Operations/Sec": "writes",
    "Read Bytes/sec": "read_bytes",
    "Write Bytes/sec": "write_bytes",
}
_CONSUMED: dict[str, Column] = {
    "IOPS Consumed Percentage": "iops_percent",
    "Bandwidth Consumed Percentage": "throughput_percent",
}
_CREDITS: dict[str, Column] = {
    "Used Burst IO Credits Percentage": "iops_credits_percent",
    "Used Burst BPS Credits Percentage": "throughput_credits_percent",
}
_OF_A_DISK: dict[str, Column] = {**_RATES, **_CONSUMED, "Latency": "ms"}
_OF_NETAPP: dict[str, Column] = {
    "ReadIops": "reads",
    "WriteIops": "writes",
    "ReadThroughput": "read_bytes",
    "WriteThroughput": "write_bytes",
    "AverageReadLatency": "read_ms",
    "AverageWriteLatency": "write_ms",
    "ThroughputLimitReached": "limit_reached",
}
Metrics = dict[str, tuple[Sequence[str], Column]]
"""By a metric's name: the keys of the series that it fills, and their column."""


class Question(NamedTuple):
    """One request, for at most 20 metrics."""

    resource_id: str
    metrics: Metrics
    finest: int = MINUTE

    def query(self, since: datetime, until: datetime, step: int) -> dict[str, str]:
        query = {
            "metricnames": ",".join(self.metrics),
            "timespan": f"{since:%Y-%m-%dT%H:%M:%SZ}/{until:%Y-%m-%dT%H:%M:%SZ}",
            "interval": INTERVALS[max(step, self.finest)],
            "aggregation": "average",
        }
        is_by_lun = any(_BY_LUN in keys for keys, _ in self.metrics.values())
        return query | ({"$filter": "LUN eq '*'", "top": str(_TOP)} if is_by_lun else {})


def _named(prefix: str, key: str, columns: Mapping[str, Column]) -> Metrics:
    return {f"{prefix} {name}": ([key], column) for name, column in columns.items()}


def of_data_disks(vm_id: str) -> Question:
    """Apart from the VM's other metrics, since Azure refuses a filter on a dimension that one of them lacks."""
    return Question(vm_id, _named("Data Disk", _BY_LUN, _OF_A_DISK | _CREDITS))


def of_vm(vm_id: str, with_disks: bool) -> Question:
    metrics = _named("VM Uncached", VM_UNCACHED, _CONSUMED) | _named("VM Remote", VM_UNCACHED, _CREDITS)
    metrics |= _named("VM Cached", VM_CACHED, _CONSUMED) | _named("VM Local", VM_CACHED, _CREDITS)
    if with_disks:
        metrics |= _named("OS Disk", "os", _OF_A_DISK) | _named("Temp Disk", "resource", _RATES)
    return Question(vm_id, metrics)


def of_netapp(volume_id: str, keys: Sequence[str]) -> Question:
    return Question(volume_id, {name: (keys, column) for name, column in _OF_NETAPP.items()}, finest=300)


class _Part(BaseModel, alias_generator=to_camel):
    pass


class _Name(_Part):
    value: str


class _Dimension(_Part):
    name: _Name
    value: str


class _Point(_Part):
    time_stamp: AwareDatetime
    average: float | None = None


class _Series(_Part):
    metadatavalues: list[_Dimension] = []
    data: list[_Point] = []


class _Metric(_Part):
    name: _Name
    timeseries: list[_Series] = []
    error_code: str | None = None


class _Body(_Part):
    timespan: str
    interval: Annotated[timedelta, Field(ge=timedelta(minutes=1), le=timedelta(days=1))]
    value: list[_Metric]


class Answer(NamedTuple):
    load: Load
    since: int
    until: int
    """What it covers, which may be less than was asked for."""
    failed: list[str]
    """The metrics that Azure could not give, although it answered 200."""


def read_answer(question: Question, body: Json, since: int, until: int) -> Answer:
    try:
        parsed = _Body.model_validate(body)
        start, end = (int(time.timestamp()) for time in _TIMES.validate_python(parsed.timespan.split("/")))
    except ValidationError:
        raise Unreadable("it is not a list of metrics with their timespan and interval") from None
    since, until, step = max(since, start), min(until, end), int(parsed.interval.total_seconds())
    given = {each.name.value.lower(): each for each in parsed.value if each.error_code in (None, "Success")}
    rows: dict[tuple[int, str], dict[Column, float]] = defaultdict(dict)
    for name, (keys, column) in question.metrics.items():
        # An average over more than a minute can show that a limit was reached, but never that it was not.
        least = _AT_THE_LIMIT if step > MINUTE and column in _CONSUMED.values() else 0
        for series in given[name.lower()].timeseries if name.lower() in given else ():
            own = list(_keys_of(series, keys))
            for point in series.data:
                time, value = int(point.time_stamp.timestamp()), point.average
                if value is not None and least <= value < 1e15 and since <= time <= until - step:
                    for key in own:
                        rows[time, key][column] = value
    return Answer(_as_load(rows, step), since, until, [name for name in question.metrics if name.lower() not in given])


def _as_load(rows: Mapping[tuple[int, str], Mapping[Column, float]], step: int) -> Load:
    collector = Collector[str]()
    for (time, key), figures in sorted(rows.items()):
        # Stored rates are never replaced, so a part of them would keep out the whole when that is read again.
        is_whole = all(column in figures for column in _RATES.values())
        if kept := {column: value for column, value in figures.items() if is_whole or column in MEASURED}:
            if not collector.starts or collector.starts[-1] != time:
                collector.begin(time, step)
            collector.put(key, tuple(kept), kept.values())
    return collector.finish()


def _keys_of(series: _Series, keys: Sequence[str]) -> Iterator[str]:
    """A series of the data disks that names no LUN is their average, and belongs to none."""
    if _BY_LUN not in keys:
        yield from keys
    for each in series.metadatavalues if _BY_LUN in keys else ():
        if each.name.value.lower() == "lun" and each.value.isdecimal() and len(each.value) < 4:
            yield f"lun-{int(each.value)}"
