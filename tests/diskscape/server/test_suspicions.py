"""What becomes of the findings of a host that is known from Azure alone."""

import json

import pytest

from diskscape.demo import arm_bodies
from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.db.judging import Finding, Snapshot
from tests.diskscape.server.test_azure import sweep
from tests.support.golive import PEOPLE, GoLive
from tests.support.inbox import Inbox
from tests.support.judging import LOG, ase, cached


@pytest.fixture
def inbox():
    with Inbox() as server:
        yield server


@pytest.fixture
def site(open_site, inbox):
    return open_site(**inbox.settings())


@pytest.fixture
def discovered(open_site, azure):
    """A site whose one host a sweep has found."""
    azure.machines[0].tags = {"SID": "PRD"}
    site = open_site(**azure.settings(SUBSCRIPTION))
    site.wait(seconds=1)
    return site


def from_azure(site, machine, **names):
    """`names` renames disks, as in lun5="log0"."""
    vm = arm_bodies.vm(machine) | {"tags": {"SID": "PRD"}}
    for disk in vm["properties"]["storageProfile"]["dataDisks"]:
        disk["name"] = names.get(f"lun{disk['lun']}", disk["name"])
    body = site.body(machine) | {"files": {"azure-vm.json": json.dumps(vm)}}
    host_id = site.do("POST", "/reports", body)["host_id"]
    site.wait(minutes=1)
    return host_id


class Unreported(GoLive):
    def __init__(self, site):
        self.site, self.id = site, site.system("PRD")["id"]
        self.tokens = {name: self.person(name, role) for name, role in PEOPLE.items()}
        self.path = f"/systems/{self.id}"


def alarms(site):
    found = (each for each in site.findings() if each["severity"] != "info")
    return sorted((each["luns"], each["severity"], each["suspected"], each["mount"]) for each in found)


def test_the_first_report_confirms_merges_and_withdraws_suspicions_and_resolves_none(site, inbox):
    machine = cached(ase(), "ReadWrite", 0, 5, 6)
    from_azure(site, machine, lun2="log9")
    assert alarms(site) == [([lun], "warning", True, None) for lun in (0, 2, 5, 6)]
    ids = {each["luns"][0]: each["id"] for each in site.findings("rule=cache-setting")}
    live = Unreported(site)
    live.waive(finding_id=ids[5])
    site.do("POST", f"/findings/{ids[6]}/comments", {"text": "Change 42 is planned"})

    site.report(machine, without=["mount.txt", "lsblk.json", "df.txt"])
    assert len(alarms(site)) == 4
    site.report(machine)
    site.wait(minutes=1)

    assert alarms(site) == [([5, 6], "critical", False, LOG)]
    [fault] = site.findings("severity=critical")
    assert (fault["id"], fault["waived"], site.status("PRD")) == (ids[5], False, "critical")
    assert "Change 42" in json.dumps(site.get(f"/findings/{ids[5]}"))
    assert "resolved" not in site.events() and not any("esolved" in each for each in inbox.subjects)
    [settled] = (each for each in inbox.mails if each.subject.startswith("[Critical]"))
    assert "(and 2 withdrawn)" in settled.subject and "It was only suspected" in settled.text

    site.report(cached(ase(), "ReadWrite", 0))
    site.wait(minutes=1)
    assert inbox.subjects[-1].startswith("[Resolved")


def test_a_fix_resolves_a_suspicion_and_a_changed_guess_withdraws_it(discovered, azure):
    machine = cached(azure.machines[0], "ReadWrite", 6)
    machine.lun(2).azure_name = "log9"
    sweep(discovered)
    cached(machine, "None", 6)
    sweep(discovered)
    machine.lun(2).azure_name = None
    sweep(discovered)

    assert discovered.events() == ["opened", "opened", "resolved", "withdrawn"]
    assert discovered.status("PRD") == "unknown"
    snapshots = len(discovered.rows(Snapshot))
    discovered.report(machine)
    assert [each.changes for each in discovered.rows(Snapshot)[snapshots:]] == [[]]


def test_a_confirmed_role_lasts_as_long_as_its_disk_and_yields_to_the_guest(site):
    machine = ase()
    path = f"/hosts/{from_azure(site, machine)}/corrections"
    word = {"lun": 2, "role": "log", "database": "ase"}
    assert site.call("PUT", path, word | {"lun": 40}).status_code == 422

    site.do("PUT", path, word, role="operator")
    assert alarms(site) == [([2], "warning", False, None)]
    from_azure(site, machine, lun2="restored")
    assert alarms(site) == []
    from_azure(site, machine)
    assert len(alarms(site)) == 1
    site.report(machine)

    assert (site.status("PRD"), site.call("PUT", path, word).status_code) == ("ok", 422)
    assert site.events() == ["opened", "withdrawn"] * 2


def test_azure_s_side_alone_does_not_double_what_a_report_showed(site):
    site.report(machine := cached(ase(), "ReadWrite", 6))
    from_azure(site, machine)

    assert [each.mount for each in site.rows(Finding) if each.rule == "cache-setting"] == [LOG]


def test_a_sign_off_needs_a_waiver_that_says_that_only_azure_was_read(discovered):
    site = discovered
    live = Unreported(site)
    for item in set(live.blocking) - {"fresh-reports"}:
        live.waive(system_id=live.id, item=item)
    assert (live.blocking, live.submit().status_code) == ({"fresh-reports": "missing-evidence"}, 409)

    live.waive(system_id=live.id, item="fresh-reports")
    live.signed()

    assert "is known from Azure alone. Nothing inside" in live.checklist["waivers"][-1]["subject"]
    assert (live.item("benchmarks")["state"], site.status("PRD")) == ("waived", "unknown")
    assert site.call("GET", f"{live.path}/checklist.pdf").status_code == 200
