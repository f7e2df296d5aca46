import pytest

from tests.support.judging import LOG, ase, cached, checked, edited_imds, hana
from tests.support.rule_checks import az_calls


def fix_for(machine, **options):
    [finding] = checked(machine, only="cache", **options).findings
    return finding


def test_az_stops_changes_and_starts_and_none_keeps_its_quotes():
    calls = az_calls(fix_for(cached(ase(resource_group="rg(sap)"), "ReadWrite", 5, 6)).fix_az)

    assert [call[1] for call in calls] == ["stop", "update", "start"]
    assert calls[1][4:] == [
        "-g",
        "rg(sap)",
        "-n",
        "prddb01",
        "--set",
        *(f'storageProfile.dataDisks[lun={lun}].caching="None"' for lun in (5, 6)),
    ]


def test_no_disk_is_changed_if_the_vm_did_not_stop():
    assert len(az_calls(fix_for(cached(ase(), "ReadWrite", 6)).fix_az, fail_on="stop")) == 1


def test_powershell_keeps_write_accelerator_as_it_is():
    assert "-Lun 5 -Caching None -WriteAccelerator:$true" in fix_for(cached(hana(), "ReadOnly", 5)).fix_powershell
    assert "-Lun 6 -Caching None -WriteAccelerator:$false" in fix_for(cached(ase(), "ReadOnly", 6)).fix_powershell


@pytest.mark.parametrize("name", ["x; reboot", "$(reboot)", "a'b", "a\u2019b", "--yes", "@file", "a\nreboot"])
def test_a_name_that_azure_would_not_allow_never_reaches_a_command(name):
    machine = cached(ase(), "ReadWrite", 6)

    finding = fix_for(machine, files=edited_imds(machine, lambda compute: compute.update(name=name)))

    assert az_calls(finding.fix_az)[0][-1] == "VM_NAME"
    assert "-Name 'VM_NAME'" in finding.fix_powershell


def test_a_fix_that_deallocates_first_says_to_rescue_what_is_on_the_temporary_disk():
    machine = cached(ase(), "ReadWrite", 2)
    machine.mount(LOG, machine.partition(machine.resource_disk))

    finding = checked(machine).findings[0]

    assert finding.fix_steps[0].startswith(f"First move {LOG} off the temporary disk")
    assert finding.fix_az.startswith("# WARNING") and finding.fix_powershell.startswith("# WARNING")


def test_two_fixes_for_one_disk_do_not_undo_each_other():
    machine = cached(hana(), "ReadWrite", 5)
    machine.lun(5).write_accelerator = False

    first, second = checked(machine, only=("cache", "write")).findings

    assert first.fix_powershell == second.fix_powershell


def test_a_cache_change_deallocates_nothing_and_what_does_warns_of_capacity():
    cache = fix_for(cached(ase(), "ReadWrite", 6))
    machine = ase(size="Standard_M64s")
    machine.lun(6).sku = "Standard_LRS"
    [conversion] = checked(machine, only="disk-type").findings

    assert "deallocat" not in cache.fix and "-StayProvisioned" in cache.fix_powershell
    assert conversion.fix_az.startswith("az vm deallocate") and "M-family sizes, such as this one" in conversion.fix
