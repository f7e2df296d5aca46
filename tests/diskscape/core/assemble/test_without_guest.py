"""A VM that only Azure has seen: its sign of SAP, its suspected volumes, and what the rules make of them."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from diskscape.core.assemble.build import from_azure_alone
from diskscape.core.assemble.signs import environment_named, recognise, sids_in
from diskscape.core.evaluate import evaluate
from diskscape.core.model.areas import Correction
from diskscape.core.model.azure import AzureDisk, AzureVm, Nic
from diskscape.core.model.signs import Placing
from diskscape.core.policy.file import BadPolicy, read_policy
from diskscape.core.policy.model import Discovery, HostPolicy
from diskscape.core.rules import rule_settings
from diskscape.core.rules.support.context import Context
from diskscape.core.views import check_view
from diskscape.core.views.unsettled import what_an_agent_would_settle

NOW = datetime(2026, 3, 2, tzinfo=UTC)
HANA = "PRD-WEEU-SAP01-X00_x00dhdb00l0abc"


def disks(word, count, gib, caching="None", **more):
    return [AzureDisk(name=f"{word}{n:02}", size_gib=gib, caching=caching, **more) for n in range(count)]


def vm(name, *groups, size="Standard_M64s", **more):
    listed = (disk for group in groups for disk in group)
    data_disks = tuple(
        replace(disk, lun=lun, name=f"{name}-{disk.name}", storage_type=disk.storage_type or "Premium_LRS")
        for lun, disk in enumerate(listed)
    )
    os_disk = AzureDisk(caching="ReadWrite", storage_type="Premium_LRS", size_gib=64)
    return AzureVm(name=name, size=size, os_disk=os_disk, data_disks=data_disks, **more)


def hana(data=None, log=None, **more):
    others = disks("shared", 1, 1024, "ReadOnly") + disks("sap", 1, 128, "ReadOnly") + disks("backup", 1, 1024)
    return vm(HANA, data or disks("data", 4, 512), log or disks("log", 3, 128, write_accelerator=True), others, **more)


def judged(machine, *corrections):
    host = from_azure_alone(machine, NOW, HostPolicy(), corrections=corrections)
    return evaluate(host, Context(NOW), HostPolicy())


def alarms(machine, *corrections):
    findings = check_view(judged(machine, *corrections), "").findings
    return [(it.rule, it.severity, it.luns, it.suspected) for it in findings if it.severity != "info"]


@pytest.mark.parametrize(
    ("value", "sids"),
    [
        (" hn1 ", ("HN1",)),
        ("PRD, qas;DEV and S4H", ("PRD", "QAS", "DEV", "S4H")),
        ("PRD HDB (ERP)", ("PRD", "HDB")),
        ("PRD/n.a.", ("PRD",)),
        *((each, ()) for each in ("", "n/a", "not set", "TBD", "none", "123", "S-1-5-21", "the old one", "aß")),
    ],
)
def test_a_tag_is_read_as_people_write_it(value, sids):
    assert sids_in(value) == sids


def test_an_environment_is_read_as_people_write_it():
    values = ("PROD", "Non-Prod", "pre_production", "dev/prod", "SAP Sandbox", "DR", "dev01")

    assert list(map(environment_named, values)) == [
        "production", "qa", "qa", "production", "sandbox", None, "development",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "group", "expected"),
    [
        (HANA, None, ("X00", "database", "hana", "production")),
        ("DEV-WEEU-SAP01-PRD_prddhdb_z1_00l1f3c", None, ("PRD", "database", "hana", "development")),
        ("ourprefixab1db00w0f3c", None, ("AB1", "database", "mssql", None)),
        ("x00scs01", "qas-weeu-sap01-x00", ("X00", "application", None, "qa")),
        *((each, "rg-shop", None) for each in ("shopapp01", "shopapp01live", "mysqldb01", "webapp")),
    ],
)
def test_the_names_of_the_deployment_framework_are_a_sign(name, group, expected):
    sign = recognise(AzureVm(name=name, resource_group=group), Discovery())

    assert (sign and (*sign.sids, sign.tier, sign.database, sign.environment)) == expected


def test_the_strongest_sign_gives_the_sid_and_tags_give_the_rest():
    tagged = AzureVm(name=HANA, tags=(("env", "Test"), ("landscape", " EMEA "), ("sap - sid", "qa1")))
    center = Placing(sids=("AC1",), environment="qa")
    told = [{}, {"sap_center": center}, {"sap_center": center, "administrator": Placing(sids=("AD1",))}]

    signs = [recognise(tagged, Discovery(), **each) for each in told]

    assert [(it.code, *it.sids) for it in signs] == [
        ("sid-tag", "QA1"),
        ("sap-center", "AC1"),
        ("administrator", "AD1"),
    ]
    assert {(it.environment, it.landscape, it.database) for it in signs} == {("qa", "EMEA", "hana")}


def test_the_policy_names_tags_and_patterns_of_its_own():
    text = 'format = 1\n[discovery]\nsid_tags = "SAP System"\nvm_names = ["vm-{SID}-*"]\nresource_groups = "rg-sap-*"'
    policy = read_policy(text, rule_settings()).discovery
    machines = [
        AzureVm(tags=(("sap_system", "ab1"),)),
        AzureVm(name="VM-Ab2-db01"),
        AzureVm(name="jump", resource_group="rg-sap-tools"),
    ]

    assert [recognise(each, policy).sids for each in machines] == [("AB1",), ("AB2",), ()]
    assert not any(recognise(each, Discovery()) for each in machines)
    with pytest.raises(BadPolicy, match=r"line 4: discovery.vm_names\[1\]: write \{SID\} only once"):
        read_policy(text.replace("-*", "-{sid}", 1), rule_settings())


GOOD = [
    hana(),
    vm("x00app00l1ab", disks("data", 1, 512, "ReadWrite", storage_type="StandardSSD_LRS")),
    vm(
        "x00db00l01ab",
        disks("sapdata_1", 3, 512, "ReadOnly"),
        disks("sapdata_2", 2, 1024, "ReadOnly"),
        disks("saplog_1", 2, 128),
    ),
    vm(
        "x00db00l01ab",
        disks("sapdata", 4, 256, "ReadOnly"),
        disks("log_dir", 2, 64),
        disks("offline_log_dir", 1, 128, "ReadOnly"),
        disks("sap", 1, 64, "ReadWrite"),
    ),
    vm(
        "x00db00w01ab",
        disks("data", 2, 512),
        disks("log", 1, 256),
        disks("sap", 1, 64, "ReadWrite"),
        os_type="Windows",
        has_sql_image=True,
    ),
    vm("hana01", disks("DataDisk_", 3, 128, write_accelerator=True), disks("DataDisk_1", 1, 128, "ReadOnly")),
    vm("ase-db", disks("data", 2, 1024, "ReadOnly"), disks("data1", 1, 128)),
    vm("log-db", disks("catalog", 1, 128, "ReadOnly")),
]


@pytest.mark.parametrize("machine", GOOD)
def test_a_sound_layout_raises_no_warning_and_is_never_ok(machine):
    view = check_view(judged(machine), "")

    assert (alarms(machine), view.status, view.volumes) == ([], "unknown", [])
    assert [step.code for step in view.next_steps] == ["no-guest"]


@pytest.mark.parametrize(
    ("machine", "rule", "luns"),
    [
        (hana(log=disks("log", 3, 128)), "write-accelerator-missing", [4, 5, 6]),
        (hana(data=disks("data", 4, 512, write_accelerator=True)), "write-accelerator-misused", [0, 1, 2, 3]),
        (hana(data=disks("data", 3, 512) + disks("data", 1, 512, "ReadWrite")), "cache-setting", [3]),
        (hana(data=disks("data", 3, 512) + disks("data", 1, 512, "ReadOnly")), "cache-mixed", [3]),
        (hana(data=disks("data", 3, 512) + disks("data", 1, 1024)), "disk-mixed", [3]),
        (hana(data=disks("data", 4, 512, storage_type="StandardSSD_LRS")), "disk-type", [0, 1, 2, 3]),
        (hana(data=disks("data", 2, 512)), "hana-throughput", [0, 1]),
        (hana(nics=(Nic("nic", False),)), "accelerated-networking", []),
        (vm("db", disks("sapdata", 8, 2048), size="Standard_E4s_v3"), "vm-limit", list(range(8))),
        (
            vm("db", disks("disk", 1, 64, "ReadOnly", tags=(("usage", "/hana/log"),)), size="Standard_M64s"),
            "cache-setting",
            [0],
        ),
    ],
)
def test_what_azure_shows_is_a_suspected_warning(machine, rule, luns):
    assert (rule, "warning", luns, True) in alarms(machine)
    assert all(severity == "warning" and suspected for _, severity, _, suspected in alarms(machine))


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        ("hana-data-disk-|hanalog|usrsap", ["HANA data", "HANA log", "SAP files"]),
        ("data-asm|arch-asm|oracle", ["Oracle data", "Oracle archived log", "Oracle home"]),
        ("syb|sapdata_1|saplog_1|sybtemp", ["ASE home", "ASE data", "ASE log", "ASE temp"]),
        ("oracle-disk|sap-|disk2_3db2|DataDisk_", []),
    ],
)
def test_roles_come_from_names_and_not_from_a_tag_that_every_disk_has(names, roles):
    groups = (disks(name, 2, 128, tags=(("purpose", "SAP"),)) for name in names.split("|"))

    volumes = judged(vm("backup-01", *groups)).host.volumes

    assert [area.label for volume in volumes for area in volume.areas] == roles


def test_only_rules_that_need_no_guest_pass():
    passed = {rule for machine in GOOD for rule, outcome in judged(machine) if outcome.result == "passed"}

    assert passed == {
        "cache-setting", "cache-mixed", "os-disk-cache", "write-accelerator-missing", "write-accelerator-misused",
        "disk-type", "disk-mixed", "vm-limit", "hana-throughput", "hana-sizing",
    }  # fmt: skip


def test_a_confirmed_role_makes_a_finding_certain_for_that_disk_only():
    machine = vm("sql01", disks("disk", 2, 512, "ReadWrite"), os_type="Windows")
    word = Correction("LUN 1", role="log", database="mssql", disk="SQL01-disk01")
    suspected = [("cache-setting", "warning", [lun], True) for lun in (0, 1)]

    assert alarms(machine, word) == [("cache-setting", "critical", [1], False), suspected[0]]
    assert alarms(machine, replace(word, disk="an earlier disk")) == suspected


def test_a_volume_that_is_confirmed_in_part_is_not_called_slow():
    machine = vm("x01", disks("disk", 4, 512))
    word = Correction("LUN 0", role="data", database="hana", disk="x01-disk00")

    assert alarms(machine, word) == []


def test_suspicions_and_databases_come_first_for_an_agent_and_windows_last():
    machines = [hana(log=disks("log", 3, 128)), hana(), GOOD[1], GOOD[4]]

    found = [what_an_agent_would_settle(judged(each)) for each in machines]

    assert found[0].weight > found[1].weight > found[2].weight > found[3].weight == 0
    assert "1 suspected finding and the role of 10 disks" in found[0].sentence


def test_whatever_the_names_every_disk_lies_in_one_volume_and_nothing_is_critical():
    dice = random.Random(1)
    words = ["data", "log", "sap", "shared", "hana", "sql", "db2", "_", "-", "1", "/", "[", "ß", "origloga", "PRD"]

    def text():
        return "".join(dice.choices(words, k=dice.randint(0, 4)))

    for _ in range(40):
        groups = [disks(text(), 2, dice.choice([None, 64, 512]), dice.choice(["None", "ReadWrite"])) for _ in range(3)]
        judgement = judged(vm(text(), *groups, tags=(("role", text()), ("sid", text()))))

        assert sorted(disk.lun for volume in judgement.host.volumes for disk in volume.disks) == list(range(6))
        assert judgement.status in ("unknown", "warning")
