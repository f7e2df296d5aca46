"""A price list, and the meters of Azure's storage that Diskscape knows."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

PriceSource = Literal["azure", "saved-answer", "own-table", "made-up"]
EVERY_REGION = ""

V2_METERS = tuple(f"Premium LRS Provisioned {each}" for each in ("Capacity", "IOPS", "Throughput (MBps)"))
ULTRA_METERS = tuple(f"Ultra LRS Provisioned {each}" for each in ("Capacity", "IOPS", "Throughput (MBps)"))
FLEXIBLE_METERS = ("Flexible Service Level Capacity", "Flexible Service Level Throughput MiBps")
FREE_OF_V2 = dict(zip(V2_METERS, (0, 3000, 125), strict=True))
FREE_OF_A_FLEXIBLE_POOL = 128 << 20
"""In bytes per second."""
_REDUNDANCIES = ("LRS", "ZRS")
_DISK_PRODUCTS = {
    "P": "Premium SSD Managed Disks",
    "E": "Standard SSD Managed Disks",
    "S": "Standard HDD Managed Disks",
}
_OTHER_METERS = {
    _DISK_PRODUCTS["P"]: [f"{each} Burst Enablement" for each in _REDUNDANCIES],
    "Azure Premium SSD v2": V2_METERS,
    "Ultra Disks": ULTRA_METERS,
    "Azure NetApp Files": ("Standard Capacity", "Premium Capacity", "Ultra Capacity", *FLEXIBLE_METERS),
    "Premium Files": [f"Premium {each} Provisioned" for each in _REDUNDANCIES],
}
PRODUCTS = tuple(dict.fromkeys([*_DISK_PRODUCTS.values(), *_OTHER_METERS]))
_BY_NAME = {meter.lower(): (meter, product) for product, meters in _OTHER_METERS.items() for meter in meters}
_OF_A_TIER = re.compile(r"([pes]\d{1,2})(?: ([lz]rs))?(?: disks?)?( mount)?")


def meter_named(name: str, product: str = "") -> str | None:
    """The meter as Azure spells it today. Page blobs reuse the names of disks, so a given product must match."""
    name = " ".join(name.lower().split())
    meter, own = _BY_NAME.get(name, (None, ""))
    if found := _OF_A_TIER.fullmatch(name):
        meter = f"{found[1].upper()} {(found[2] or 'lrs').upper()} Disk" + " Mount" * bool(found[3])
        own = _DISK_PRODUCTS[meter[0]]
    # Price sheets add the meter and the region to the product, after dashes.
    return meter if product.lower().partition(" - ")[0].strip() in ("", own.lower()) else None


def region_named(name: str | None) -> str:
    """West Europe is westeurope."""
    return "".join((name or "").lower().split())


# The server stores this record as JSON, so every field added later needs a default.
@dataclass(frozen=True)
class Prices:
    source: PriceSource
    date: date
    currency: str
    monthly: dict[str, dict[str, float]]
    """By region and meter: what one disk, GiB, IOPS or MB/s costs a month, after any discount."""
    discounts: tuple[float, ...] = ()
    """Those that were taken off, in percent."""
    warning: str | None = None
    """Why they may be out of date."""

    def of(self, region: str, meter: str) -> float | None:
        own = self.monthly.get(region, {}).get(meter)
        return self.monthly.get(EVERY_REGION, {}).get(meter) if own is None else own

    @property
    def origin(self) -> str:
        """The source and the date, to stand beside every figure."""
        ends = dict.fromkeys(f"{each:g}%" for each in (*self.discounts[:1], *self.discounts[-1:]))
        less = f", less a discount of {' to '.join(ends)}" if any(self.discounts) else ""
        sentence = {
            "azure": f"List prices from the Azure Retail Prices API, read on {self.date}.",
            "saved-answer": f"List prices from a saved answer of the Azure Retail Prices API, dated {self.date}.",
            "own-table": f"Prices from your own table of {self.date}{less}.",
            "made-up": "These prices are made up for the demo. They are not the prices of Azure.",
        }[self.source]
        return f"{sentence} {self.warning}" if self.warning else sentence
