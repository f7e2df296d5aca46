import json
from datetime import timedelta

from diskscape.core.rules import catalogue
from diskscape.demo import arm_bodies, layouts
from diskscape.demo.machine import Machine
from diskscape.server.golive.items import AUTOMATIC
from tests.support.judging import DATA, LOG, ase, cached


def test_every_rule_but_those_on_load_belongs_to_one_item():
    expected = [rule.id for rule in catalogue().values() if "load" not in rule.varies_with]

    assert sorted(rule for item in AUTOMATIC for rule in item.rules) == sorted(expected)


def test_missing_evidence_blocks_and_says_how_to_supply_it(live):
    assert live.blocking == dict.fromkeys(("cache", "vm-limits", "benchmarks"), "missing-evidence")
    assert [gap["command"].rpartition(" bench ")[2] for gap in live.item("benchmarks")["gaps"]] == [DATA, LOG]
    assert [live.item(each)["state"] for each in ("striping", "replicas")] == ["passed", "not-applicable"]

    live.benchmark(DATA)

    assert [gap["key"] for gap in live.item("benchmarks")["gaps"]] == [f"benchmark:{live.host}:{LOG}"]


def test_the_metadata_stands_in_only_by_an_administrators_leave_and_the_item_says_so(ready):
    assert (ready.checklist["ready"], ready.checklist["stage"]) == (True, "ready")
    assert "Azure" not in ready.item("cache")["title"]
    assert "VM's own metadata" in ready.item("cache")["notes"][0]
    assert ready.call("operator", "PATCH", f"{ready.path}/golive", {"allow_metadata": False}).status_code == 403

    ready.report(without=["imds.json"])

    assert ready.blocking["cache"] == "missing-evidence"


def test_a_sweep_confirms_the_settings_until_it_is_old(confirmed, azure):
    digest = confirmed.checklist["digest"]
    confirmed.site.wait(minutes=16)
    confirmed.report()
    assert (confirmed.item("cache")["state"], confirmed.checklist["digest"]) == ("passed", digest)

    confirmed.site.now += timedelta(hours=1)

    assert confirmed.blocking.keys() >= {"cache", "fresh-reports"}


def test_a_pasted_description_of_the_vm_is_no_confirmation(live):
    live.report(files={"azure-vm.json": json.dumps(arm_bodies.vm(live.machine))})

    assert live.blocking["cache"] == "missing-evidence"


def test_a_warning_fails_its_item_and_a_change_of_cache_outdates_the_benchmark(ready):
    cached(ready.machine, "ReadOnly", 6)
    ready.report()

    assert ready.blocking == {"cache": "failed", "benchmarks": "missing-evidence"}


def test_every_host_of_the_system_counts_and_another_sids_fault_does_not(ready):
    cached(layouts.db2(ready.machine, "DB1"), "ReadWrite", 12)
    ready.report()
    assert ready.checklist["ready"]

    ready.site.now += timedelta(minutes=50)
    ready.site.report(layouts.application(Machine("app01"), "PRD"))

    assert [gap["host_id"] for gap in ready.item("fresh-reports")["gaps"]] == [ready.host]


def test_a_rule_that_the_policy_turns_off_is_on_the_record(live):
    live.site.do("PUT", "/policy", {"text": "format = 1\n[systems.PRD.rules.stripe-size]\nenabled = false"})

    assert live.item("striping")["notes"] == ["The policy turns off stripe-size."]


def test_counters_used_space_device_letters_and_times_leave_the_digest_alone(ready):
    digest = ready.checklist["digest"]
    for errors in (9, 20, 40):
        ready.site.now += timedelta(minutes=15)
        ready.machine.boot, ready.machine.lun(6).io_errors = errors, errors
        ready.report(files=ready.edited("df.txt", "0 ", "1 "))
    assert ready.blocking == {"disk-types": "failed"}
    ready.site.now += timedelta(days=1)
    assert ready.checklist["digest"] == digest

    ready.machine.lun(8).gib = 4000
    ready.report()

    assert ready.checklist["digest"] != digest


def test_a_manual_item_blocks_until_a_person_ticks_it_as_it_is_worded(ready):
    item = ready.site.do("POST", "/checklist-items", {"title": "Restore tested"})["id"]
    tick, path = (
        {"comment": "From last night's dump", "link": "https://wiki.example.com/a"},
        f"{ready.path}/ticks/{item}",
    )
    assert ready.blocking == {f"manual-{item}": "missing-evidence"}
    assert ready.site.call("PUT", path, tick).status_code == 403
    assert ready.call("operator", "PUT", path, tick | {"link": "javascript:alert(1)"}).status_code == 422

    ready.do("operator", "PUT", path, tick)
    assert (ready.blocking, ready.item(f"manual-{item}")["tick"]["ticked_by"]) == ({}, "operator")

    ready.site.do("PUT", f"/checklist-items/{item}", {"title": "Restore tested at the DR site"})
    assert ready.blocking

    ready.site.do("DELETE", f"/checklist-items/{item}")
    assert ready.checklist["ready"]


def test_the_board_lists_go_lives_by_date_with_what_blocks_each(ready):
    site = ready.site
    site.report(cached(ase("qasdb01", "QAS"), "ReadWrite", 6))
    ready.do("operator", "PATCH", f"{ready.path}/golive", {"planned_on": "2026-03-03"})
    site.do("PATCH", f"/systems/{site.system('QAS')['id']}/golive", {"planned_on": "2026-03-02"})

    board = site.get("/golives")["items"]

    assert [(each["system"]["sid"], [item["id"] for item in each["blockers"]]) for each in board] == [
        ("QAS", ["cache", "benchmarks"]),
        ("PRD", []),
    ]
    ready.signed()
    site.now += timedelta(days=2)
    assert [each["system"]["sid"] for each in site.get("/golives?done=true")["items"]] == ["PRD"]


def test_a_report_that_came_from_an_operator_is_on_the_record(live):
    assert live.item("fresh-reports")["notes"] == ["The report of prddb01 was sent by an operator, not by its agent."]


def test_a_rule_that_fails_on_one_volume_is_not_said_to_pass(ready):
    assert ready.item("cache")["evidence"][0]["text"].startswith("prddb01 passes cache-mixed, cache-setting")
    cached(ready.machine, "ReadWrite", 5, 6)
    ready.report()

    texts = [each["text"] for each in ready.item("cache")["evidence"] if "cache-setting" in each["text"]]

    assert texts == ["prddb01 passes only in part: cache-setting"]


def test_each_gap_has_the_remedy_of_its_cause(live):
    assert "to the policy" in live.item("vm-limits")["gaps"][0]["how"]

    live.report(without=["nics.json", "fstab.txt"])

    assert live.item("networking")["gaps"][0]["how"].startswith("Connect its subscription")
    assert live.item("file-systems")["gaps"][0]["how"].startswith("Let the agent report as root")


def test_a_system_with_no_database_says_so_whatever_else_is_missing(site):
    site.report(layouts.application(Machine("app01"), "APP"), without=["imds.json"])

    cache = site.get(f"/systems/{site.system('APP')['id']}/checklist")["items"][0]

    assert "application-only" in cache["gaps"][-1]["how"]


def test_a_tick_is_refused_for_other_words_than_were_seen(live):
    path = f"{live.path}/ticks/{live.site.do('POST', '/checklist-items', {'title': 'DR tested'})['id']}"

    answers = [live.call("operator", "PUT", path, {"comment": "c", "seen": {"title": t}}) for t in ("DR", "DR tested")]

    assert [answer.status_code for answer in answers] == [409, 204]


def test_a_host_that_was_retired_is_on_the_record(live):
    live.site.do("POST", f"/hosts/{live.site.report(cached(ase('prddb02'), 'ReadWrite', 6))}/retire")

    assert "prddb02 was retired on 2026-03-02, and is not checked." in live.item("fresh-reports")["notes"]
