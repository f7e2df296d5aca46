"""What the planner's volume would cost, beside the one that it starts from."""

from dataclasses import dataclass

from diskscape.core.cost.billing import billed_disk, billed_stores
from diskscape.core.cost.pricing import cost_of, why_unpriced
from diskscape.core.model.prices import Prices
from diskscape.core.performance.layout import Layout
from diskscape.server.benchmarks.planner import Start


@dataclass(frozen=True)
class PlannedCost:
    """For a month. The planned volume comes on top of the present one, until that is removed."""

    planned: float | None
    present: float | None
    currency: str
    unknown: str
    """Why either is not known."""
    origin: str


def planned_cost(layout: Layout, start: Start | None, prices: Prices) -> PlannedCost:
    """With no host to start from, the region is known only if the prices have just one."""
    region = start.host.vm.location if start else next(iter(prices.monthly)) if len(prices.monthly) == 1 else None
    disks = [billed_disk(each.azure, region, "the planned disks") for each in layout.volume.disks if each.azure]
    stores = [each for each in billed_stores(start.host) if start.volume.key in each.volumes] if start else []
    planned, present = cost_of(disks, prices), cost_of(stores, prices)
    unknown = why_unpriced([*planned.unpriced[:1], *present.unpriced])
    origin = prices.origin + f" They are those of {region}." * bool(region and not start)
    return PlannedCost(planned.monthly, present.monthly if stores else None, prices.currency, unknown, origin)
