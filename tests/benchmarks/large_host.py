"""A made-up host of any size, with faults in proportion to it."""

from diskscape.demo import outputs
from diskscape.demo.machine import Machine

_AREAS = ("sapdata", "saplog", "saptemp")


def large_host(disks, mounts):
    """The files of an ASE host. Each pair of disks holds an equal share of the volumes, all of one area.

    The disks of every third pair have a write cache, so a third of the volumes carry a finding and its fix.
    """
    machine = Machine("bigdb01", "Standard_M128s")
    pairs = []
    for place in range(disks // 2):
        area = _AREAS[place % 3]
        caching = "ReadWrite" if area == "saplog" else "ReadOnly"
        pairs.append((area, machine.attach(2, 1024, caching)))
    for number in range(1, mounts):
        place = number % len(pairs)
        area, pair = pairs[place]
        volume = machine.lv(f"vg_{area}{place}/lv_{area}PRD_{number}", pair, 64, gib=32)
        machine.mount(f"/sybase/PRD/{area}_{number}", volume, f"PRD_{area}_{number:03}.dat")
    return outputs.capture(machine)
