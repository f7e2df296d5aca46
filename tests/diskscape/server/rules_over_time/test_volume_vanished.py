import pytest

from diskscape.demo import layouts, outputs
from diskscape.demo.machine import Machine
from tests.support.judging import DATA, LOG, ase, cached

SECOND = "/sybase/PRD/sapdata_2"


def larger(name="prddb01"):
    return layouts.ase(Machine(name, ase().size), "PRD", data_volumes=2, stripes=2)


def without(machine, *mounts):
    for mount in mounts:
        volume = machine.mounts.pop(mount)
        machine.layers.remove(volume)
        machine.folders.pop(mount, None)
    return machine


def vanished(site):
    return [(each["host"], each["mount"]) for each in site.findings("rule=volume-vanished")]


def test_it_stays_until_the_volume_returns(site):
    site.report(larger())
    for _ in range(2):
        site.report(without(larger(), SECOND))
    assert (vanished(site), site.status("PRD")) == ([("prddb01", SECOND)], "critical")

    site.report(larger())
    assert site.events() == ["opened", "resolved"]


def test_an_operator_confirms_it_once(site):
    site.report(larger())
    site.report(without(larger(), SECOND))
    [finding] = site.findings("severity=critical")

    site.confirm_vanished()
    site.report(without(larger(), SECOND))

    assert (site.events(), site.status("PRD")) == (["opened", "withdrawn"], "ok")
    assert site.call("POST", f"/findings/{finding['id']}/confirmation").status_code == 409


def test_retiring_and_restoring_the_host_does_not_confirm_it(site):
    site.report(larger())
    host = site.report(without(larger(), SECOND))

    site.do("POST", f"/hosts/{host}/retire", {})
    site.do("POST", f"/hosts/{host}/restore")

    assert vanished(site) == [("prddb01", SECOND)]


def test_no_other_finding_can_be_confirmed_away(site):
    site.report(cached(ase(), "ReadWrite", 6))

    assert site.call("POST", f"/findings/{site.findings()[0]['id']}/confirmation").status_code == 422


def test_a_lost_mount_table_neither_opens_nor_closes_it(site):
    blind = ["mount.txt", "df.txt", "lsblk.json"]
    site.report(larger())
    site.report(larger(), without=blind)
    assert vanished(site) == []

    site.report(without(larger(), SECOND))
    site.report(larger(), without=blind)
    assert vanished(site) == [("prddb01", SECOND)]


def test_a_volume_that_fstab_still_names_raises_one_alarm(site):
    site.report(larger())
    site.report(without(larger(), SECOND), files={"fstab.txt": outputs.capture(larger())["fstab.txt"]})

    assert [each["rule"] for each in site.findings("severity=critical")] == ["fstab-not-mounted"]


def node(name, active):
    machine = ase(name)
    machine.cluster_mounts = [mount for mount in machine.mounts if mount.startswith("/sybase")]
    return machine if active else without(machine, *machine.cluster_mounts)


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
def test_a_failover_is_no_loss_whichever_node_reports_first(site, order):
    for active in "abbaa":
        for name in order:
            site.report(node(name, name == active))

    assert (site.events(), site.status("PRD")) == ([], "ok")


def test_a_volume_that_no_node_has_for_a_whole_round_is_gone(site):
    for active in ("a", "b", None):
        for name in "ab":
            site.report(node(name, name == active))
    assert vanished(site) == []

    for name in "ab":
        site.report(node(name, False))
    assert sorted(vanished(site)) == [("b", DATA), ("b", LOG)]

    site.report(node("a", True))
    assert vanished(site) == []
