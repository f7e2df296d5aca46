"""What the readiness routes take and give."""

from dataclasses import dataclass

from pydantic import Field

from diskscape.core.cost.pricing import CostChange
from diskscape.core.readiness.plans import ToNvme, ToPremiumV2
from diskscape.core.readiness.verdicts import State
from diskscape.server.landscape.schemas import SystemRef
from diskscape.server.web import Line, Out


@dataclass(frozen=True)
class ReadinessFilter:
    q: Line | None = None
    premium_v2: State | None = None
    nvme: State | None = None
    landscape: Line | None = None


class ReadinessCellOut(Out):
    state: State
    reasons: list[str] = Field(description="The obstacles if it is blocked, and else what is not known")
    ready: int = Field(description="How many of `parts` are ready or done")
    parts: int = Field(description="For Premium SSD v2, the sets of volumes that share disks")


class ReadinessRowOut(Out):
    host_id: int
    host: str
    landscape: str
    systems: list[SystemRef]
    vm_size: str | None
    premium_v2: ReadinessCellOut
    nvme: ReadinessCellOut


class HostReadinessOut(Out):
    host_id: int
    host: str
    vm_size: str | None
    premium_v2: ToPremiumV2
    nvme: ToNvme
    cost: CostChange | None = Field(
        description="Of the disks that the steps to Premium SSD v2 convert. Null without prices"
    )


class ReadinessOut(Out):
    name: str = Field(description="The SID of the system, or the name of the host")
    premium_v2: State
    nvme: State
    hosts: list[HostReadinessOut]
    unread: list[str] = Field(description="The hosts of which there is no evidence that can be read")
