from tests.support.judging import ase, checked, edited_imds, result

RULE = "os-disk-cache"


def test_any_other_setting_than_read_write_warns():
    machine = ase()
    machine.os_disk.caching = "ReadOnly"

    [finding] = checked(machine).findings

    assert (finding.rule, finding.severity, finding.mount, finding.luns) == (RULE, "warning", None, [])
    assert "'storageProfile.osDisk.caching=\"ReadWrite\"'" in finding.fix_az


def test_an_ephemeral_disk_is_exempt():
    ephemeral = {"caching": "ReadOnly", "diffDiskSettings": {"option": "Local"}}
    imds = edited_imds(ase(), lambda compute: compute["storageProfile"]["osDisk"].update(ephemeral))

    assert result(ase(), RULE, "host", files=imds) == "not-applicable"


def test_it_passes_only_on_facts():
    assert result(ase(), RULE, "host") == "passed"
    assert result(ase(), RULE, "host", without=["imds.json"]) == "not-evaluated"
