"""What the load routes take and give."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Query
from pydantic import AfterValidator, AwareDatetime, Field

from diskscape.core.model.areas import Role
from diskscape.core.performance.load.verdict import Answer
from diskscape.core.sources.load.options import DateOrder
from diskscape.server.reports.body import FileName
from diskscape.server.web import Out, Zone

LONGEST_HOURS = 400 * 24
Figures = list[float | None]


def _plausible(time: datetime) -> datetime:
    if not 1971 <= time.year <= 9000:
        raise ValueError("its year must be from 1971 to 9000")
    return time.astimezone(UTC)


Time = Annotated[AwareDatetime, AfterValidator(_plausible)]


@dataclass(frozen=True)
class PeriodIn:
    since: Time | None = None
    until: Time | None = None
    hours: Annotated[int, Query(ge=1, le=LONGEST_HOURS, description="The length, unless both times are given")] = 24


@dataclass(frozen=True)
class RecordingIn:
    name: Annotated[FileName, Query(description="The name of a sar file, such as sar02, tells its day")] = "load"
    zone: Zone = "UTC"
    date_order: DateOrder | None = None
    start: Annotated[Time | None, Query(description="When an iostat without times was started")] = None
    interval: Annotated[int | None, Query(ge=1, le=3600, description="Its interval in seconds")] = None


class VolumeLatencyOut(Out):
    volume: str
    of: str = Field(description="reads, writes or requests")
    ms: float
    usual_ms: float | None = Field(description="Just before the episode")
    suffered: bool


class EpisodeOut(Out):
    id: int
    start: datetime
    end: datetime
    limits: list[str]
    luns: list[int]
    mounts: list[str]
    shares: dict[str, float]
    explanation: str
    headline: str = Field(description="What happened, without the time")
    advice: list[str]
    latencies: list[VolumeLatencyOut]
    hot_lun: int | None


class HostVerdictOut(Out):
    id: int
    name: str
    since: datetime
    until: datetime = Field(description="Without a given time, the end of the host's samples if they are fresh")
    answer: Answer
    text: str
    advice: list[str] = Field(description="What would have helped")
    doubts: list[str]
    last_sample_at: datetime | None
    problems: dict[str, str] = Field(description="What was wrong with each load file of its latest report")


class VerdictOut(Out):
    answer: Answer = Field(description="The worst of the hosts")
    hosts: list[HostVerdictOut] = Field(description="The worst first")


class LimitOut(Out):
    base: int | None
    burst: int | None
    is_known: bool = Field(description="If not, the true limit may be under `base`")


class LimitsOut(Out):
    since: datetime
    iops: LimitOut
    throughput: LimitOut


class GapOut(Out):
    start: datetime
    end: datetime


class SeriesOut(Out):
    """Each list of figures runs along the `starts` of the answer. Null is not known."""

    key: str
    label: str
    is_total: bool = Field(description="Whether it is a total of the VM, and no volume")
    includes_others: bool = Field(description="Whether the figures are of disks that it shares with other volumes")
    role: Role | None
    sids: list[str]
    limits: list[LimitsOut]
    gaps: list[GapOut]
    iops: Figures
    peak_iops: Figures
    bytes_per_s: Figures
    peak_bytes_per_s: Figures
    read_ms: Figures
    write_ms: Figures
    ms: Figures = Field(description="Of reads and writes together")


class LoadChangeOut(Out):
    id: int
    at: datetime
    text: str


class LoadOut(Out):
    since: datetime
    until: datetime
    starts: list[int] = Field(description="Of each point, in seconds since 1970")
    lengths: list[int]
    sources: list[str]
    series: list[SeriesOut]
    episodes: list[EpisodeOut] = Field(description="The longest 100, in order of time")
    episode_total: int
    changes: list[LoadChangeOut]


class PeakOut(Out):
    volume: str
    iops: float
    bytes_per_s: float


class ThrottledOut(Out):
    id: int
    sid: str
    landscape: str
    episodes: int
    seconds: int = Field(description="The lengths of its episodes, added up")
    latest_at: datetime


class RecordingOut(Out):
    since: datetime
    until: datetime
    notes: list[str] = Field(description="What was left out or assumed")
