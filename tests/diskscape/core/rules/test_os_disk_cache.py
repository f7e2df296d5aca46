from tests.support.judging import ase, checked, result, with_ephemeral_os_disk

RULE = "os-disk-cache"


def test_any_other_setting_than_read_write_warns():
    machine = ase()
    machine.os_disk.caching = "ReadOnly"

    [finding] = checked(machine).findings

    assert (finding.rule, finding.severity, finding.mount, finding.luns) == (RULE, "warning", None, [])
    assert "'storageProfile.osDisk.caching=\"ReadWrite\"'" in finding.fix_az


def test_an_ephemeral_disk_is_exempt():
    assert result(ase(), RULE, "host", files=with_ephemeral_os_disk(ase())) == "not-applicable"


def test_it_passes_only_on_facts():
    assert result(ase(), RULE, "host") == "passed"
    assert result(ase(), RULE, "host", without=["imds.json"]) == "not-evaluated"
