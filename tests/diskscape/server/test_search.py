from urllib.parse import quote

import pytest
from sqlalchemy import event

from diskscape.demo.machine import SUBSCRIPTION
from tests.support.golive import GoLive
from tests.support.inbox import Inbox
from tests.support.judging import LOG, ase, hana


def search(site, text):
    return site.get(f"/search?q={quote(text)}")


def found(site, text, kind):
    return [(hit["name"], hit["host"]) for hit in search(site, text)["items"] if hit["kind"] == kind]


@pytest.fixture
def filled(site):
    site.report(ase())
    site.report(ase("qasdb01", "QAS"))
    site.report(hana())
    return site


def test_a_sid_comes_first_and_brings_its_hosts(filled):
    system, host, *_ = search(filled, "prd")["items"]

    assert (system["kind"], system["system_id"]) == ("system", filled.system("PRD")["id"])
    assert (host["kind"], host["name"], host["sids"]) == ("host", "prddb01", ["PRD"])


def test_a_mount_is_found_by_any_part_and_narrowed_by_a_sid_or_a_host(filled):
    assert found(filled, "SAPLOG", "mount") == [(LOG, "prddb01"), ("/sybase/QAS/saplog_1", "qasdb01")]
    assert found(filled, "/usr/sap hdb", "mount") == [("/usr/sap", "hdbdb01")]
    assert found(filled, "prddb saplog", "mount") == [(LOG, "prddb01")]
    assert found(filled, f"PRD {LOG}/", "mount") == [(LOG, "prddb01")]
    assert ("/", "prddb01") in found(filled, "prddb01 /", "mount")
    assert search(filled, "saplog sapdata")["items"] == []


def test_a_volume_is_found_by_its_role_and_volume_group_and_a_host_or_disk_by_its_resource_id(site):
    machine = ase("db1")
    site.report(ase("db10", "QAS"))
    host_id = site.report(machine)
    site.do(
        "PUT", f"/hosts/{host_id}/corrections", {"mount": "/usr/sap", "sid": "ED1", "role": "log", "database": "ase"}
    )
    [log] = [each for each in site.get(f"/hosts/{host_id}")["topology"]["volumes"] if each["mount"] == LOG]
    group = machine.resource_id.partition("/providers")[0]

    assert found(site, "ed1 log", "mount") == [("/usr/sap", "db1")]
    assert (LOG, "db1") in found(site, log["vg"], "mount")
    for text in (machine.resource_id, f"https://portal.azure.com/#@example/resource{machine.resource_id}/overview"):
        assert found(site, text, "host") == [("db1", "db1")]
    assert len(found(site, group, "host")) == 2
    assert found(site, f"{group}/providers/Microsoft.Compute/disks/db1-disk06", "disk") == [("db1-disk06", "db1")]


def test_a_disk_comes_with_its_key_in_the_topology(site):
    host_id = site.report(ase())

    [hit] = search(site, "db01-disk06")["items"]

    assert (hit["kind"], hit["host_id"], hit["disk_key"]) == ("disk", host_id, "lun-6")


def test_a_vm_is_a_hit_of_its_own_only_if_its_host_is_named_otherwise(site):
    site.report(ase("vm-weu-17"), files={"hostname.txt": "prddb01\n"}, hostname="prddb01")
    site.report(ase("qasdb01", "QAS"))

    assert found(site, "weu-17", "vm") == [("vm-weu-17", "prddb01")]
    assert found(site, "qasdb01", "vm") == []


@pytest.mark.parametrize("text", ["%", "sap_og", "mount", "\\", "'", " "])
def test_wildcards_and_the_kinds_of_terms_match_nothing(filled, text):
    assert search(filled, text) == {"items": [], "more": False}


def test_a_whole_name_beats_longer_ones_and_only_the_hosts_shown_have_their_topology_read(site):
    for name in ("az", "bz", "cz", "dz", "ez", "fz", "gz", "z"):
        site.report(ase(name))
    reads = []

    @event.listens_for(site.runtime.engine, "before_cursor_execute")
    def note(_connection, _cursor, statement, parameters, *_):
        if "topology" in statement:
            reads.append(len(parameters))

    answer = search(site, "z-disk06")

    assert [hit["host"] for hit in answer["items"]] == ["z", "az", "bz", "cz", "dz", "ez"]
    assert answer["more"] and reads == [6]


def test_a_retired_host_is_found_by_its_name_alone(site):
    site.do("POST", f"/hosts/{site.report(ase())}/retire", {"reason": "Moved"})

    assert [(hit["kind"], hit["retired"]) for hit in search(site, "prd")["items"]] == [("host", True)]


def test_each_first_step_counts_once_it_has_been_taken(open_site, azure):
    def taken():
        return [step for step, is_taken in site.get("/first-steps").items() if is_taken]

    with Inbox() as inbox:
        site = open_site(**azure.settings(SUBSCRIPTION), **inbox.settings())
        assert taken() == []

        live = GoLive(site, azure.machines[0])
        assert taken() == ["imported"]

        other, secret = ase("qasdb01", "QAS"), "dsa_" + "x" * 43
        token = site.do("POST", "/enrolment-tokens", {"name": "hosts"})["secret"]
        identity = {"hostname": other.name, "dmi_uuid": other.vm_id, "resource_id": other.resource_id}
        site.do("POST", "/enrolments", {**identity, "secret": secret}, token=token)
        assert taken() == ["imported"]
        site.report(other, token=secret)
        assert taken() == ["imported", "enrolled"]

        site.wait(seconds=1)
        assert taken()[2:] == ["azure", "estate"]

        site.do("POST", "/alerts/tests", {"recipient_id": None})
        assert taken()[4:] == ["mail"]

        sizes = "format = 1\n[vm_sizes.Standard_E64ds_v5]\ncached_iops = 90000\ncached_mbps = 4000"
        site.do("PUT", "/policy", {"text": sizes})
        live.benchmark()
        assert taken()[5:] == ["benchmark"]

        live.signed()
        assert taken()[6:] == ["golive"]
