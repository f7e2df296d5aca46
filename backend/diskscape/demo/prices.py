"""Made-up prices for the demo. They are never stored, so no backup can carry them into a real installation."""

from datetime import date

from diskscape.core.limits.tables import disk_tiers
from diskscape.core.model import prices

_PER_GIB = {"P": 0.125, "E": 0.0625, "S": 0.03125}
_OTHERS = {
    **dict(zip(prices.V2_METERS, (0.08, 0.005, 0.04), strict=True)),
    **dict(zip(prices.ULTRA_METERS, (0.1, 0.05, 0.3), strict=True)),
    **dict(zip(prices.FLEXIBLE_METERS, (0.1, 2.0), strict=True)),
    "Standard Capacity": 0.1,
    "Premium Capacity": 0.2,
    "Ultra Capacity": 0.3,
    "Premium LRS Provisioned": 0.15,
    "Premium ZRS Provisioned": 0.2,
    "LRS Burst Enablement": 20.0,
}


def made_up_prices(today: date) -> prices.Prices:
    kinds = {"LRS Disk": 1, "ZRS Disk": 1.5, "LRS Disk Mount": 0.05, "ZRS Disk Mount": 0.05}
    disks = {
        f"{row['tier']} {kind}": int(row["size_gib"]) * _PER_GIB[row["tier"][0]] * factor
        for row in disk_tiers()
        for kind, factor in kinds.items()
    }
    return prices.Prices("made-up", today, "USD", {prices.EVERY_REGION: disks | _OTHERS})
