"""What the first sweep asked of the Azure stand-in."""

import math
from collections import Counter

from tests.benchmarks.stack import PAGE_SIZE


def measure(stack):
    vms, disks = Counter(), Counter()
    for machine in stack.azure.machines:
        vms[machine.subscription] += 1
        disks[machine.subscription] += 1 + len(machine.disks)
    # VMs, their power states and their network interfaces are three listings of the same length. Three more are empty.
    pages = sum(3 * math.ceil(vms[each] / PAGE_SIZE) + math.ceil(disks[each] / PAGE_SIZE) + 3 for each in vms)
    requests = [each.lower() for each in stack.first_sweep]
    sizes, single = (sum(part in each for each in requests) for part in ("/skus", "/resourcegroups/"))
    listed = len(requests) - sizes - single
    figure = f"{listed} for {pages} pages, {sizes} for 1 region, {single} for single VMs"
    what = f"ARM requests in a sweep of {vms.total():,} VMs"
    return [(what, "one a page, one a region, none a VM", figure, (listed, sizes, single) == (pages, 1, 0))]
