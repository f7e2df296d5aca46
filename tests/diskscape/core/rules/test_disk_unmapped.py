from tests.support.judging import LOG, ase, checked, edited_imds, found, result

RULE = "disk-unmapped"


def test_a_lun_that_azure_does_not_list_leaves_the_status_unknown():
    imds = edited_imds(ase(), lambda compute: compute["storageProfile"]["dataDisks"].pop(2))

    assert found(ase(), files=imds) == [(RULE, "info", LOG, [6])]
    assert checked(ase(), files=imds).status == "unknown"


def test_a_broken_chain_is_a_note_on_each_database_volume_and_nothing_else():
    findings = found(ase(), without=["lvs.json", "lsblk.json"])

    assert (RULE, "info", LOG, []) in findings
    assert {rule for rule, *_ in findings} == {RULE}


def test_it_passes_only_on_facts():
    assert result(ase(), RULE, LOG) == "passed"
    assert result(ase(), RULE, LOG, without=["imds.json"]) == "not-evaluated"


def test_it_does_not_apply_on_nfs():
    machine = ase()
    machine.mount(LOG, "files:/log")

    assert result(machine, RULE, LOG) == "not-applicable"
