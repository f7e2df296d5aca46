"""Load that is made up from phases, and the layout of a made-up host."""

from datetime import UTC, datetime

from diskscape.core.model.samples import SPLIT, Collector
from diskscape.core.performance.load.layout import load_layout
from tests.support.judging import judged
from tests.support.site import START

T0 = int(START.timestamp())
KIB, MB = 1024, 1_000_000


def layout_of(machine, **options):
    inputs = judged(machine, **options).inputs
    return load_layout(inputs.host, inputs.limits)


def at(seconds):
    return datetime.fromtimestamp(T0 + seconds, UTC)


def reading(iops, size=8 * KIB, ms=5):
    return iops, 0, iops * size, 0, ms, 0


def writing(iops, size=8 * KIB, ms=5):
    return 0, iops, 0, iops * size, 0, ms


def on(*luns, load):
    return {f"lun-{lun}": load for lun in luns}


def load_of(layout, *phases, step=10, start=T0):
    """A phase is its seconds, and the load by key; stores that it does not name are idle. None makes it a gap."""
    collector = Collector()
    for seconds, busy in phases:
        for begin in range(start, start + seconds, step) if busy is not None else ():
            collector.begin(begin, step)
            for key, figures in (dict.fromkeys(layout.stores, reading(0)) | busy).items():
                if isinstance(figures, dict):
                    collector.put(key, tuple(figures), figures.values())
                elif figures:
                    collector.put(key, SPLIT, figures)
        start += seconds
    return collector.finish()
