from tests.support.judging import ase
from tests.support.rule_checks import NOT_EVALUATED, PASSED, RuleCheck, changed, in_lsscsi, in_sysfs

rule = RuleCheck("device-errors")


def test_a_disk_that_is_not_running_is_critical():
    assert rule.found(in_lsscsi(ase(), "1:0:0:6", state="offline")) == [("critical", None, [6])]


def test_the_os_disk_is_named_alike_after_every_boot():
    findings = [rule.finding(in_lsscsi(ase(boot=boot), "0:0:0:0", state="blocked")) for boot in range(2)]

    assert findings[0] == findings[1]


def test_errors_in_one_report_are_no_fault():
    assert rule.result(changed(ase(), 6, io_errors=500), "lun:6") == PASSED


def test_nvme_calls_a_healthy_disk_live():
    machine = ase(nvme=True)

    assert rule.result(machine, "lun:6", files=in_sysfs({"device/state": "live"}, machine)) == PASSED


def test_without_a_state_it_is_not_evaluated():
    assert rule.result(ase(), "lun:6", without=["lsscsi.txt"]) == NOT_EVALUATED
