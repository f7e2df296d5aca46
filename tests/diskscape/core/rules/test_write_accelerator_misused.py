from tests.support.judging import LOG, ase, hana
from tests.support.rule_checks import IN_QA, NO_AZURE, NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, alarms, changed

rule = RuleCheck("write-accelerator-misused")


def test_it_is_turned_off_for_data():
    finding = rule.finding(changed(hana(), 1, 2, 3, 4, write_accelerator=True))

    assert (finding.severity, finding.mount, finding.luns) == ("warning", "/hana/data", [1, 2, 3, 4])
    assert finding.fix_az.count("writeAcceleratorEnabled=false") == 4


def test_a_log_that_has_it_in_part_gets_it_throughout():
    finding = rule.finding(changed(ase(size="Standard_M64s"), 5, write_accelerator=True))

    assert (finding.mount, finding.luns) == (LOG, [6])
    assert "[lun=6].writeAcceleratorEnabled=true" in finding.fix_az


def test_a_hana_log_that_has_it_in_part_raises_one_alarm_in_any_environment():
    machine = changed(hana(), 6, write_accelerator=False)

    assert alarms(machine) == ["write-accelerator-missing"]
    assert alarms(machine, **IN_QA) == ["write-accelerator-misused"]


def test_data_may_share_the_accelerated_disks_of_a_log():
    machine = hana()
    machine.mount("/hana/data", machine.lv("vg_hana_log/lv_data", machine.mounts["/hana/log"].parents, 256))

    assert rule.result(machine, "/hana/data") == NOT_APPLICABLE


def test_it_passes_only_on_facts():
    assert rule.result(hana(), "/hana/log") == PASSED
    assert rule.result(hana(), "/hana/data", **NO_AZURE) == NOT_EVALUATED
