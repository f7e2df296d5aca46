"""Microsoft's published figures, from the two CSV files here. An empty cell is unknown, never zero."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

Row = Mapping[str, str]
MB = 10**6


@dataclass(frozen=True)
class Rate:
    iops: int | None = None
    bytes_per_s: int | None = None

    def otherwise(self, other: "Rate") -> "Rate":
        """Fills in what is not known."""
        return Rate(self.iops or other.iops, self.bytes_per_s or other.bytes_per_s)


def rate_in(row: Row, prefix: str = "") -> Rate:
    iops, mbps = row.get(f"{prefix}iops"), row.get(f"{prefix}mbps")
    return Rate(int(iops) if iops else None, round(float(mbps) * MB) if mbps else None)


@cache
def disk_tiers() -> list[Row]:
    """Smallest first within each storage type."""
    return _read("disk-tiers.csv")


@cache
def vm_sizes() -> dict[str, list[Row]]:
    """By the name in lower case. A size has a row for each disk controller whose figures differ."""
    sizes: dict[str, list[Row]] = {}
    for row in _read("vm-sizes.csv"):
        sizes.setdefault(row["name"].lower(), []).append(row)
    return sizes


def _read(name: str) -> list[Row]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
