from tests.support.judging import DATA, ase
from tests.support.rule_checks import NOT_APPLICABLE, NOT_EVALUATED, PASSED, RuleCheck, edited, lab, oracle

rule = RuleCheck("guest-raid")


def test_an_lvm_mirror_is_a_note():
    assert rule.found(lab("thin-and-mirrored")) == [("info", "/sybase/AS1/sapdata_2", [4, 5])]


def test_md_parity_beneath_lvm_is_a_note():
    files = edited(edited(oracle(), "mdstat.txt", "raid0", "raid5"), "lsblk.json", "raid0", "raid5")

    assert rule.finding(files).observed == "raid5 over LUNs 2, 3, 4"


def test_it_is_judged_on_database_volumes():
    assert rule.result(oracle(), "/oracle/PRD/sapdata1") == PASSED
    assert rule.result(oracle(), "/usr/sap") == NOT_APPLICABLE


def test_without_segments_it_is_not_evaluated():
    assert rule.result(ase(), DATA, without=["lvs.json"]) == NOT_EVALUATED
