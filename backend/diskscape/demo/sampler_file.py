"""Made-up load, in the form that the agent's sampler writes."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

INTERVAL = 10
Counts = tuple[int, int, int, int, int, int]
"""In one interval: reads, their sectors and their milliseconds, and then the same for writes. NFS counts bytes."""


def sampler_file(
    hostname: str, devices: Mapping[str, str], start: datetime, rows: Iterable[Sequence[Counts] | None]
) -> str:
    """`devices` maps a kernel name to `lun=3`, `os`, `resource`, `dm=vg-lv` or "", or an export to its mount point.

    Each row has the counts of every device in that order, or is None for a gap.
    """
    began = int(start.timestamp())
    lines = [f"diskscape-samples 1 {hostname} ? {began}"]
    lines += [f"{'nfs' if ':' in name else 'disk'} {name} {what}".strip() for name, what in devices.items()]
    for number, row in enumerate(rows, 1):
        if row is not None:
            cells = " ".join(",".join(map(str, counts)) if any(counts) else "0" for counts in row)
            lines.append(f"{began + number * INTERVAL}.00 {INTERVAL}.00 {cells} ;")
    return "\n".join(lines) + "\n"
