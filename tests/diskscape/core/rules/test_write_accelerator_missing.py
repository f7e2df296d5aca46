from tests.support.judging import LOG, ase, checked, found, hana, result

RULE = "write-accelerator-missing"


def lacking(size="Standard_M64s"):
    machine = hana(size)
    machine.lun(6).write_accelerator = False
    return machine


def test_it_is_critical_in_production_and_a_note_elsewhere():
    assert found(lacking(), only="write") == [(RULE, "critical", "/hana/log", [6])]
    assert found(lacking(), only=RULE, environments={"HDB": "qa"}) == [(RULE, "info", "/hana/log", [6])]


def test_the_fix_is_a_setting_on_the_m_family_and_another_disk_type_elsewhere():
    [on_m], [on_e] = (
        checked(lacking(), only="write").findings,
        checked(lacking("Standard_E64ds_v5"), only="write").findings,
    )

    assert "[lun=6].writeAcceleratorEnabled=true" in on_m.fix_az
    assert (on_e.fix_az, "Premium SSD v2" in on_e.fix) == (None, True)


def test_premium_v2_needs_none():
    assert result(hana("Standard_E64ds_v5", premium_v2=True), RULE, "/hana/log") == "passed"


def test_it_does_not_apply_to_other_databases():
    assert result(ase(), RULE, LOG) == "not-applicable"


def test_a_disk_of_unknown_type_is_not_evaluated():
    machine = lacking()
    machine.power_state = "deallocated"

    assert result(machine, RULE, "/hana/log") == "not-evaluated"
