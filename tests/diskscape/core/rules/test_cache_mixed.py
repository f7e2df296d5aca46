from tests.support.judging import DATA, ase, cached, checked, hana, result

RULE = "cache-mixed"


def test_the_fix_changes_the_minority():
    [finding] = checked(cached(hana(), "ReadOnly", 1, 2, 3), only="cache").findings

    assert (finding.rule, finding.severity, finding.mount, finding.luns) == (RULE, "warning", "/hana/data", [4])
    assert '[lun=4].caching="ReadOnly"' in finding.fix_az


def test_it_leaves_a_wrong_setting_to_the_other_rule():
    assert result(cached(hana(), "ReadWrite", 1), RULE, "/hana/data") == "not-applicable"


def test_where_no_setting_suits_all_disks_it_prints_no_command():
    machine = ase()
    machine.mounts[DATA].extend(machine.attach(1, 4096))

    [finding] = checked(machine, only="cache").findings

    assert (finding.rule, finding.fix_az) == (RULE, None)


def test_it_passes_only_on_facts():
    assert result(hana(), RULE, "/hana/data") == "passed"
    assert result(hana(), RULE, "/hana/data", without=["imds.json"]) == "not-evaluated"
