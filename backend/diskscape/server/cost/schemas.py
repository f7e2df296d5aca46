"""What the routes for cost give. Without prices, `prices` and every amount are null."""

from pydantic import Field

from diskscape.core.cost.pricing import CostChange
from diskscape.core.views.cost import FixCost, StoreCost, VolumeCost
from diskscape.server.prices.schemas import PriceListOut
from diskscape.server.web import Out, Page


class SumOut(Out):
    monthly: float | None = Field(description="Null unless everything in it has a price")
    priced_part: float = Field(description="The cost of everything that has a price")
    unpriced: int = Field(description="How many disks, shares or savings have none")
    why: str = Field(description="The reasons for the first few of those")


class SystemCostRowOut(Out):
    id: int
    sid: str
    landscape: str
    hosts: int
    database_sid: str | None = Field(description="The system whose storage is included as its database")
    cost: SumOut


class CostOut(Page[SystemCostRowOut]):
    prices: PriceListOut | None
    cost: SumOut | None = Field(description="Of all hosts in service. What they share counts once")
    hosts: int
    notes: list[str]


class HostCostOut(Out):
    id: int
    name: str
    monthly: float | None
    stores: list[StoreCost]
    volumes: list[VolumeCost]
    fixes: list[FixCost]


class SystemCostOut(Out):
    prices: PriceListOut | None
    cost: SumOut | None
    hosts: list[HostCostOut]
    notes: list[str]


class SavingOut(Out):
    id: str
    kind: str
    summary: str
    place: str = Field(description="Its host, or its resource group")
    storage: str
    host_id: int | None = None
    finding_id: int | None = None
    monthly: float | None = None
    unknown: str | None = Field(None, description="Why it has no price")


class SavingsOut(Page[SavingOut]):
    prices: PriceListOut | None
    saving: SumOut | None


class FindingCostOut(Out):
    change: CostChange | None = Field(description="Null without prices, and if the fix names no change to storage")
