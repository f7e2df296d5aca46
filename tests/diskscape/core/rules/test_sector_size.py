import pytest

from tests.support.judging import hana
from tests.support.rule_checks import (
    NOT_APPLICABLE,
    NOT_EVALUATED,
    PASSED,
    RuleCheck,
    changed,
    db2,
    from_arm,
    in_sysfs,
    oracle,
)

rule = RuleCheck("sector-size")
DB2_LOG = "/db2/PRD/log_dir"


@pytest.mark.parametrize(("layout", "setting"), [(db2, "DB2_4K_DEVICE_SUPPORT"), (oracle, "FILESYSTEMIO_OPTIONS")])
def test_the_note_names_the_database_s_setting(layout, setting):
    findings = rule.findings(layout(), files=in_sysfs({"queue/logical_block_size": "4096"}, layout()))

    assert {(each.severity, setting in each.fix) for each in findings} == {("info", True)}


def test_azure_can_tell_the_size_too():
    machine = changed(db2(), 4, 5, sku="PremiumV2_LRS")

    assert rule.found(machine, arm=from_arm(machine, {5: {"sector_size": 4096}})) == [("info", DB2_LOG, [5])]


def test_only_premium_v2_and_ultra_leave_it_open():
    assert rule.result(db2(), DB2_LOG) == PASSED
    assert rule.result(changed(db2(), 4, 5, sku="PremiumV2_LRS"), DB2_LOG) == NOT_EVALUATED


def test_it_does_not_apply_to_other_databases():
    assert rule.result(hana(premium_v2=True), "/hana/log") == NOT_APPLICABLE
