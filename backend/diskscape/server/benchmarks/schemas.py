"""What the routes of benchmarks take and give."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from diskscape.core.limits.view import CeilingView
from diskscape.core.model.run import Run
from diskscape.core.performance.assessment import Verdict
from diskscape.core.performance.explanation import Explanation
from diskscape.core.performance.layout import MOST_DISKS
from diskscape.core.performance.provisioning import LARGEST_GIB
from diskscape.core.sources.benchmarks.bench import MOST_CHARACTERS
from diskscape.server.benchmarks.new_volume import NewVolume
from diskscape.server.benchmarks.planned_cost import PlannedCost
from diskscape.server.benchmarks.planner import Design
from diskscape.server.db.benchmarks import RunOrigin
from diskscape.server.reports.body import Time
from diskscape.server.web import In, Line, OneLine, Out, RowId

Validity = Literal["valid", "outdated", "failed", "spoilt"]
Output = Annotated[str, Field(max_length=MOST_CHARACTERS, description="What fio or dd printed")]
Mount = Annotated[str, Field(min_length=1, max_length=4096), OneLine]
Figure = Annotated[int | None, Field(ge=1, le=10**9)]


def _in_this_era(time: datetime) -> datetime:
    if not 2000 <= time.year < 3000:
        raise ValueError("it must be after the year 2000")
    return time


class VolumeIn(In):
    host_id: RowId
    mount: Mount


class UploadIn(VolumeIn):
    text: Output
    job: str = Field("", max_length=20_000, description="The job file or the command, if the output lacks it")
    ran_at: Annotated[Time, AfterValidator(_in_this_era)] | None = Field(
        None, description="By default the time that the output gives, else now"
    )
    is_of_this_volume: bool = Field(False, description="Store it even if it names another host or path")


class DescriptionIn(In):
    disks: Line = Field(description="Such as 3xP40, 2xP30+1xP40 or 2xPremiumV2")
    caching: Line | None = None
    vm_size: Line | None = None
    disk_iops: Figure = None
    disk_mbps: Figure = None


class ExplainIn(In):
    text: Output
    volume: VolumeIn | None = Field(None, description="A known volume, as it is now")
    described: DescriptionIn | None = Field(None, description="In place of a known volume")


class ExplainedOut(Out):
    run: Run
    explanation: Explanation


class RunOut(Out):
    id: int
    host_id: int
    host: str
    mount: str
    sids: list[str]
    ran_at: datetime
    profile: str | None
    workload: str = Field(description="What it did. Runs of one workload can be compared")
    layout: str
    iops: float
    bytes_per_s: float
    mean_latency_us: float | None
    ceiling_iops: float | None = Field(description="What the layout sustains at this block size, as far as known")
    ceiling_bytes_per_s: float | None
    verdict: Verdict
    headline: str
    standing: Validity
    outdated: str | None = Field(description="What has changed since")


class RunDiskOut(Out):
    label: str
    device: str | None
    name: str | None
    kind: str
    size_gib: int | None
    caching: str | None
    write_accelerator: bool
    iops: int | None
    bytes_per_s: int | None


class RunDetailOut(RunOut, ExplainedOut):
    origin: RunOrigin
    added_by: str | None
    warm: bool
    forced: bool
    size_bytes: int | None
    job: str | None
    output: str
    vm: dict[str, str | None] = Field(description="Its name, location, resource_id, size, kernel and os_release")
    source: str | None = Field(description="Where Azure's facts came from")
    file_system: str | None
    striping: str | None
    disks: list[RunDiskOut]


class DiskChoiceOut(Out):
    name: str
    label: str
    type: str


class PlannerChoicesOut(Out):
    vm_sizes: list[str]
    disks: list[DiskChoiceOut]


class DesignIn(In):
    """Values that are left out are taken from the volume, if one is given."""

    host_id: RowId | None = None
    mount: Mount | None = None
    vm_size: Line | None = None
    disk: Line | None = Field(None, description="A tier such as P30, or PremiumV2 or Ultra")
    count: int | None = Field(None, ge=1, le=MOST_DISKS)
    caching: Literal["None", "ReadOnly", "ReadWrite"] | None = None
    block_kib: int | None = Field(None, ge=1, le=65536)
    stripe_kib: int | None = Field(None, ge=4, le=65536)
    write_accelerator: bool | None = None
    size_gib: int | None = Field(None, ge=1, le=LARGEST_GIB)
    iops: int | None = Field(None, ge=1, le=10**6)
    mbps: int | None = Field(None, ge=1, le=10**5)


class SustainedOut(Out):
    layout: str
    iops: float | None = Field(description="At the block size, with no cache hits and no bursting")
    bytes_per_s: float | None
    bound_by: str | None
    binding: list[str] = Field(description="The same limits by id, such as vm-cached-throughput")
    unknown: str | None = Field(description="Why the real ceiling may be lower")
    operations_per_request: int
    ceiling: CeilingView | None


class VolumePlanOut(Out):
    design: Design
    host: str | None
    provisioned: bool = Field(description="Whether size_gib, iops and mbps apply")
    capacity_gib: int
    planned: SustainedOut
    present: SustainedOut | None
    obstacles: list[str] = Field(
        description="What Azure or LVM would refuse. If there is anything, no commands are given"
    )
    remarks: list[str]
    commands: NewVolume | None
    cost: PlannedCost | None = Field(description="Null without prices")
