from tests.support.judging import ase
from tests.support.rule_checks import NOT_EVALUATED, PASSED, RuleCheck, edited, in_lsscsi, in_sysfs

rule = RuleCheck("io-timeout")


def test_scsi_needs_300_seconds():
    assert rule.found(in_lsscsi(ase(), "1:0:0:6", timeout=299)) == [("warning", None, [6])]
    assert rule.result(ase(), "host") == PASSED


def test_nvme_needs_240_seconds():
    machine = ase(nvme=True)
    short, enough = (in_sysfs({"queue/io_timeout": milliseconds}, machine) for milliseconds in ("239000", "240000"))

    assert "nvme_core.io_timeout=240" in rule.finding(machine, files=short).fix
    assert rule.result(machine, "host", files=enough) == PASSED


def test_the_os_disk_counts_and_is_named_alike_after_every_boot():
    summaries = {rule.finding(in_lsscsi(ase(boot=boot), "0:0:0:0", timeout=30)).summary for boot in range(3)}

    assert summaries == {"The I/O time-out is too short (the OS disk)"}


def test_the_temporary_disk_does_not_count():
    assert rule.result(in_lsscsi(ase(), "0:0:0:1", timeout=30), "host") == PASSED


def test_the_policy_moves_the_threshold():
    assert rule.result(in_lsscsi(ase(), "1:0:0:6", timeout=180), "host", policy=rule.policy(scsi_seconds=180)) == PASSED


def test_plain_lsscsi_is_not_enough():
    assert rule.result(edited(ase(), "lsscsi.txt", r"^ .*\n", ""), "host") == NOT_EVALUATED
