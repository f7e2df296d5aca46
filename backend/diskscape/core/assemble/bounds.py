"""The largest host that is judged. No Azure VM comes near it, and it bounds what a made-up report can cost."""

MOST_VOLUMES = 2_000
MOST_DISKS = 512
MOST_SIDS = 64
MOST_FOLDERS = 10_000
MOST_LINKS = 500_000
"""Steps from a device to one beneath it, in tracing all volumes."""
MOST_USES = 200_000
"""Pairs of a volume's area and one of its disks, counted once more for each segment."""
MOST_LETTERS = 500_000
LONGEST_NAME = 255


class TooLarge(Exception):
    """The message names the limit."""


def at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise TooLarge(f"the host has more than {limit:,} {what}, which is more than Diskscape can check")
