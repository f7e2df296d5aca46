from collections import Counter

from diskscape.demo import landscape
from tests.support.judging import checked


def test_the_example_hosts_show_every_status_and_exactly_the_described_systems():
    views = [checked(host.machine, without=host.errors) for host in landscape.example_hosts()]

    assert Counter(view.status for view in views).keys() == {"ok", "unknown", "warning", "critical"}
    assert {sid for view in views for sid in view.sids} == landscape.SYSTEMS.keys()
    assert max(sum(disk.kind == "data" for disk in view.disks) for view in views) == 64
