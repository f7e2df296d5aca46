import json
import random
from dataclasses import asdict

import pytest

from diskscape.core.change.terraform import check_host, check_new_vms, tags_needed
from diskscape.core.policy.model import Policy
from diskscape.core.sources.terraform import document
from diskscape.core.sources.terraform.attributes import (
    ATTACHMENT,
    DISK,
    IMPLICIT_DISK,
    LEGACY_VM,
    NETAPP_GROUPS,
    NETAPP_VOLUME,
    VMS,
    needed,
    stripped,
)
from diskscape.core.sources.terraform.changes import plan_for
from diskscape.core.sources.terraform.document import UnusablePlan, plan_in
from diskscape.core.sources.terraform.plan import TerraformPlan
from diskscape.core.sources.terraform.resources import Links, read_resources
from diskscape.core.views.terraform import plan_check
from diskscape.core.views.terraform_text import as_markdown, as_text
from diskscape.demo import arm_bodies
from diskscape.demo.terraform import LATER, plan_of, resource_change, resources_of
from tests.support.judging import DATA, FIXTURES, LOG, ase, cached, checked, hana, judged, with_ephemeral_os_disk
from tests.support.rule_checks import ASM_LABELS, application_server, asm_machine, hana_on_netapp, oracle, with_asm
from tests.support.site import START
from tests.support.stores import with_netapp

REAL = FIXTURES / "terraform"
TAGS = tags_needed(Policy())
REPLACED = {"id": LATER}


def check(machine, plan=None, *more, host=None, **edits):
    """`host` has the options for evaluating the machine, and `more` are further resources."""
    plan = TerraformPlan(plan or plan_of(*resources_of(machine, edits), *more), TAGS)
    inputs = judged(host.pop("capture", machine), **host).inputs if host else judged(machine).inputs
    own = check_host(machine.name, inputs, plan_for(plan, inputs.host, inputs.host.vm.resource_id))
    return plan_check(plan, [own, *check_new_vms(plan, START, Policy())])


def alarms(findings):
    return [(each.rule, each.severity, each.volume) for each in findings if each.severity != "info"]


def codes(remarks):
    return [each.code for each in remarks]


def linked(plan, **references):
    """Adds the configuration of attachments in the root module, each with what its two ids refer to."""
    resources = [
        {
            "type": ATTACHMENT,
            "name": name,
            "expressions": {"virtual_machine_id": {"references": vm}, "managed_disk_id": {"references": disk}},
        }
        for name, (vm, disk) in references.items()
    ]
    return plan | {"configuration": {"root_module": {"resources": resources}}}


def new_disk(name, index=None, **values):
    computed = dict.fromkeys(("id", "tier", "disk_iops_read_write", "max_shares"), LATER)
    after = {"name": name, "storage_account_type": "Premium_LRS", "disk_size_gb": 512, **computed, **values}
    return resource_change(DISK, name, None, after) | {"index": index}


def new_attachment(name, vm, lun, caching="None"):
    after = {"id": LATER, "virtual_machine_id": vm, "managed_disk_id": LATER, "lun": lun, "caching": caching}
    return resource_change(ATTACHMENT, name, None, after)


def test_a_write_cache_under_the_log_is_opened_with_its_attribute_and_its_detach():
    found = check(ase(), lun6={"caching": "ReadWrite"})

    assert (found.result, alarms(found.opens)) == ("critical", [("cache-setting", "critical", LOG)])
    assert (found.opens[0].sids, 'caching = "None"' in found.opens[0].fix_terraform) == (["PRD"], True)
    assert [(each.code, each.volumes) for each in found.interruptions] == [("detaches-disk", [LOG])]


@pytest.mark.parametrize(
    ("old", "edits", "result", "opened", "fixed"),
    [
        ("ReadWrite", {"lun8": {"caching": "ReadOnly"}}, "passed", 0, 0),
        ("ReadWrite", {"lun6": {"caching": "None"}}, "passed", 0, 1),
        ("ReadWrite", {"lun6": {"caching": "ReadOnly"}}, "passed", 0, 0),
        ("ReadWrite", {"lun6": {"lun": 20, **REPLACED}}, "passed", 0, 0),
        ("ReadOnly", {"lun6": {"caching": "ReadWrite"}}, "critical", 1, 0),
        ("ReadWrite", {"lun5": {"caching": "ReadWrite"}}, "critical", 1, 0),
        ("ReadWrite", {"lun5": {"caching": "ReadWrite"}, "lun6": {"caching": "None"}}, "critical", 1, 0),
        ("ReadWrite", {"lun6": {"caching": LATER}}, "unknown", 0, 0),
        ("ReadWrite", {"lun6": {"caching": "Sometimes"}}, "unknown", 0, 0),
        ("ReadWrite", {"lun6": None, "disk6": None}, "critical", 0, 0),
        ("ReadWrite", {"disk6": REPLACED, "lun6": {"caching": "None", "managed_disk_id": LATER}}, "critical", 0, 0),
    ],
)
def test_an_old_fault_counts_only_if_it_gets_worse_and_is_fixed_only_by_a_pass(old, edits, result, opened, fixed):
    found = check(cached(ase(), old, 6), **edits)

    worse = [each for each in found.opens if each.rule == "cache-setting" and each.was]
    assert (found.result, len(worse), len(alarms(found.cures))) == (result, opened, fixed)


def test_a_volume_that_is_too_slow_already_gets_worse_only_on_a_smaller_size():
    machine = ase(size="Standard_E8s_v3")

    assert check(machine, vm={"size": "Standard_E4s_v3"}).result == "warning"
    assert check(ase(size="Standard_E4s_v3"), vm={"size": machine.size}).result == "passed"


@pytest.mark.parametrize(
    "edits",
    [
        {"vm": {"size": LATER}},
        {"vm": {"size": "Standard_Z9_v99"}},
        {"vm": {"disk_controller_type": "NVMe"}},
        {"vm": {"os_disk": LATER}},
        {"lun6": {"write_accelerator_enabled": LATER}},
        {"lun6": {"managed_disk_id": LATER, **REPLACED}},
        {"lun6": {"virtual_machine_id": LATER, "managed_disk_id": LATER, **REPLACED}},
        {"lun6": {"lun": LATER, **REPLACED}},
        {"lun6": {"lun": 0, **REPLACED}},
        {"disk3": {"storage_account_type": LATER}},
        {"disk3": {"disk_size_gb": LATER}},
        {"disk8": {"disk_size_gb": 16}},
    ],
)
def test_what_cannot_be_known_or_applied_is_never_a_pass(edits):
    found = check(ase(), **edits)

    assert (found.result, alarms(found.cures)) == ("unknown", [])


def test_a_change_to_a_disk_that_cannot_be_traced_is_not_known():
    host = {"without": ("azure-links.txt", "lsscsi.txt", "sysfs.json", "lsblk.json")}

    assert check(ase(), host=host, lun6={"caching": "ReadOnly"}).result != "passed"


@pytest.mark.parametrize(
    ("edits", "kinds"),
    [
        ({"vm": {"size": "Standard_E96ds_v5"}}, ["stops-vm"]),
        ({"vm": {"additional_capabilities": [{"ultra_ssd_enabled": True}]}}, ["stops-vm"]),
        ({"disk8": {"tier": "P50"}}, ["stops-vm"]),
        ({"disk8": {"disk_encryption_set_id": "/a/key"}}, ["stops-vm"]),
        ({"disk8": {"disk_size_gb": 4096}}, ["stops-vm"]),
        ({"disk8": {"disk_size_gb": 3000}}, []),
        ({"lun8": REPLACED}, ["detaches-disk"]),
    ],
)
def test_an_update_says_whether_it_stops_the_vm(edits, kinds):
    found = check(ase(), **edits)

    assert (found.result, codes(found.interruptions), found.losses) == ("passed", kinds, [])


def test_a_grown_disk_does_not_keep_the_tier_that_the_plan_still_shows():
    machine = ase()
    plan = plan_of(*resources_of(machine, {"disk3": {"disk_size_gb": 2048}}))
    for entry in (each for each in plan["resource_changes"] if each["name"][-5:] in ("disk2", "disk3", "disk4")):
        for side in ("before", "after"):
            entry["change"][side] |= {"tier": "P30", "disk_iops_read_write": 5000}

    [finding] = (each for each in check(machine, plan).opens if each.rule == "disk-mixed")

    assert "7,500 IOPS" in finding.observed


@pytest.mark.parametrize(("iops", "result"), [(2300, "passed"), (2400, "unknown"), (3000, "passed")])
def test_a_converted_disk_does_not_keep_a_speed_that_only_its_old_type_has(iops, result):
    machine = ase()
    [entry] = (each for each in resources_of(machine, {}) if each["name"].endswith("disk8"))
    before = entry["change"]["before"] | {"disk_iops_read_write": 2300, "disk_mbps_read_write": 150}
    after = before | {"storage_account_type": "PremiumV2_LRS", "disk_iops_read_write": iops}

    assert check(machine, plan_of(resource_change(DISK, "d", before, after))).result == result


def test_a_limit_that_microsoft_does_not_publish_is_a_note():
    found = check(ase(size="Standard_E48s_v3"), vm={"size": "Standard_E64ds_v5"})

    assert (found.result, codes(found.notes)) == ("passed", ["vm-limit-unknown"])


def test_advice_against_a_conversion_that_azure_carries_out_is_a_note():
    machine = oracle()
    edits = {f"disk{disk.lun}": {"storage_account_type": "PremiumV2_LRS"} for disk in machine.disks}

    found = check(machine, **edits, **{f"lun{disk.lun}": {"caching": "None"} for disk in machine.disks})

    assert (found.result, any("512 bytes" in each.text for each in found.notes)) == ("passed", True)


def test_leaving_the_m_family_costs_the_log_its_write_accelerator():
    found = check(hana(), vm={"size": "Standard_E64ds_v5"})

    assert ("write-accelerator-missing", "critical", "/hana/log") in alarms(found.opens)


def test_a_lost_disk_is_named_with_what_it_holds_unless_it_is_blank():
    machine, asm = ase(), asm_machine()
    machine.attach(1, 128)

    [detached], [destroyed] = check(machine, lun3=None).losses, check(machine, lun3=None, disk3=None).losses
    of_asm = check(asm, host={"capture": with_asm(asm, ASM_LABELS)}, lun4=None)

    assert (detached.code, destroyed.code, destroyed.sids, destroyed.volumes) == (
        "detached",
        "destroyed",
        ["PRD"],
        [DATA],
    )
    assert alarms(of_asm.opens) == [("device-missing", "critical", "+OLOG")]
    assert check(machine, lun9=None, disk9=None).result == "passed"


def test_a_replaced_vm_keeps_the_disks_that_are_attached_again_and_is_not_known():
    machine = ase()
    edits = {f"lun{disk.lun}": {"virtual_machine_id": LATER, **REPLACED} for disk in machine.disks}
    plan = plan_of(*resources_of(machine, edits | {"vm": REPLACED}))
    references = {f"prddb01_{name}": ([f"{VMS[0]}.prddb01_vm.id"], []) for name in edits}

    told, untold = check(machine, linked(plan, **references)), check(machine, plan)

    assert (told.result, codes(told.interruptions), codes(told.unknown)) == (
        "unknown",
        ["replaces-vm"],
        ["content-unknown"],
    )
    assert (untold.result, "link-unknown" in codes(untold.unknown)) == ("unknown", True)
    assert codes(untold.interruptions) == ["replaces-vm"]
    assert check(machine, vm=None).result == "critical"


def test_new_disks_by_count_are_not_paired_by_their_index():
    machine, refs = ase(), ([], [f"{DISK}.more", "count.index"])

    def added(second_type, caching="None"):
        disks = new_disk("more", 0), new_disk("more", 1, storage_account_type=second_type)
        attachments = (new_attachment("more", machine.resource_id, lun, caching) for lun in (10, 11))
        return check(machine, linked(plan_of(*disks, *attachments), more=refs))

    assert (added("Premium_LRS").result, "does not tell which" in as_text(added("Premium_LRS"))) == ("passed", True)
    assert (added("Standard_LRS").result, added("Premium_LRS", "ReadWrite").result) == ("passed", "warning")
    assert check(machine, plan_of(new_attachment("x", machine.resource_id, 10))).result == "passed"


@pytest.mark.parametrize("kind", VMS)
def test_a_new_vm_is_checked_as_from_azure_alone(kind):
    os_disk = [{"caching": "ReadWrite", "storage_account_type": "Premium_LRS"}]
    values = {"id": LATER, "name": "new", "size": "Standard_E32ds_v5", "os_disk": os_disk, "tags": {"SAP SID": "NEW"}}

    def created(caching):
        resources = (
            resource_change(kind, "new", None, values),
            new_disk("saplog"),
            new_attachment("a", LATER, 0, caching),
        )
        return check(ase(), linked(plan_of(*resources), a=([f"{kind}.new.id"], [f"{DISK}.saplog.id"])))

    [finding] = (each for each in created("ReadWrite").opens if each.severity != "info")
    assert (finding.host, finding.sids, finding.severity, finding.suspected) == ("new", ["NEW"], "warning", True)
    assert (created("None").result, created(LATER).result) == ("passed", "unknown")


def test_speeds_that_are_not_known_matter_only_where_a_database_may_lie():
    def created(name, **tags):
        vm = resource_change(VMS[0], "new", None, {"id": LATER, "name": "new", "size": "Standard_B2ms", "tags": tags})
        plan = plan_of(vm, new_disk(name, storage_account_type="PremiumV2_LRS"), new_attachment("a", LATER, 0))
        return check(ase(), linked(plan, a=([f"{VMS[0]}.new.id"], [f"{DISK}.{name}.id"]))).result

    assert (created("tools"), created("tools", SID="NEW")) == ("passed", "unknown")
    assert check(application_server(), vm={"size": "Standard_F16s_v2"}).result == "passed"


def test_a_host_from_azure_alone_gets_suspected_findings():
    machine = ase()
    host = {"capture": {"azure-vm.json": json.dumps(arm_bodies.vm(machine))}}

    found = check(machine, host=dict(host), lun6={"caching": "ReadWrite"})

    assert (found.result, found.opens[0].suspected, found.opens[0].luns) == ("warning", True, [6])
    assert check(machine, host=host, lun6=None).result in ("warning", "unknown")


def test_a_legacy_vm_has_its_disks_inline_and_those_of_attachments_count_once():
    machine = ase()
    entries = arm_bodies.vm(machine)["properties"]["storageProfile"]["dataDisks"]
    blocks = [
        {"name": it["name"], "lun": it["lun"], "caching": it["caching"], "create_option": "Empty"} for it in entries
    ]
    before = {"id": machine.resource_id, "vm_size": machine.size, "storage_data_disk": blocks}

    def legacy(disks, *more):
        return check(
            machine, plan_of(resource_change(LEGACY_VM, "db", before, before | {"storage_data_disk": disks}), *more)
        )

    wrong = [each | {"caching": "ReadWrite"} if each["lun"] == 6 else each for each in blocks]
    [attachment] = (it for it in resources_of(machine, {"lun3": None}) if it["name"].endswith("lun3"))
    assert alarms(legacy(wrong).opens) == [("cache-setting", "critical", LOG)]
    assert [each.volumes for each in legacy([it for it in blocks if it["lun"] != 3]).losses] == [[DATA]]
    assert [each.volumes for each in legacy(blocks, attachment).losses] == [[DATA]]
    assert legacy(LATER).result == "unknown"


def test_an_implicit_disk_without_caching_has_none_and_is_destroyed_with_its_resource():
    machine = ase()
    before = {"id": "a", "name": "d", "virtual_machine_id": machine.resource_id, "lun": 3, "caching": "ReadOnly"}

    unset = check(machine, plan_of(resource_change(IMPLICIT_DISK, "d", before, before | {"caching": None})))
    replaced = check(machine, plan_of(resource_change(IMPLICIT_DISK, "d", before, before, "create", "delete")))

    assert (alarms(unset.opens), codes(replaced.losses)) == ([("cache-setting", "warning", DATA)], ["destroyed"])


@pytest.mark.parametrize("is_tied", [True, False])
def test_a_netapp_volume_is_slowed_or_destroyed(is_tied):
    machine = hana_on_netapp(log_mibps=512)
    [(mount, export)] = ((point, it) for point, it in machine.mounts.items() if "/log" in point)
    share = machine.shares[export]
    volume_id = machine.azure_id("Microsoft.NetApp/netAppAccounts", f"anf/capacityPools/hana/volumes/{share.name}")
    before = {"id": volume_id, "name": "log", "volume_path": share.name}
    before |= {"mount_ip_addresses": [share.address], "service_level": "Ultra", "storage_quota_in_gb": 4096}
    before["throughput_in_mibps"] = 512

    def planned(after, kind=NETAPP_VOLUME):
        sides = [{"id": "g", "volume": [each]} if kind in NETAPP_GROUPS else each for each in (before, after)]
        host = {"capture": with_netapp(machine)} if is_tied else None
        return alarms(check(machine, plan_of(resource_change(kind, "log", *sides)), host=host).opens)

    slow = [("hana-throughput", "warning", mount)]
    assert planned(before | {"throughput_in_mibps": 64}) == slow == planned(before | {"service_level": "Standard"})
    assert planned(before | {"throughput_in_mibps": 64}, NETAPP_GROUPS[0]) == slow
    assert planned(None) == [("device-missing", "critical", mount)]


def test_what_is_forgotten_read_or_of_another_vm_changes_nothing():
    machine = ase()
    forgotten, data = resources_of(machine, {"disk0": None, "lun0": None})[1:3]
    forgotten["change"]["actions"], data["mode"] = ["forget"], "data"
    other = check(machine, plan_of(*resources_of(ase("other"), {"lun6": {"caching": "ReadWrite"}})))

    assert check(machine, plan_of(forgotten, data)).result == "unrelated"
    assert (other.result, other.not_checked) == ("unrelated", [f"{ATTACHMENT}.other_lun6"])
    assert "nothing was checked" in as_text(other)


def test_a_failed_plan_is_not_known_and_a_partial_one_says_so():
    assert check(ase(), plan_in((REAL / "errored.json").read_bytes())).result == "unknown"
    assert codes(check(ase(), plan_of() | {"complete": False}).notes) == ["partial"]


def test_the_links_of_a_real_plan_are_told_only_where_one_instance_fits():
    plan = json.loads((REAL / "plan.json").read_text().replace('"input"', '"managed_disk_id"'))
    resources = {each.address: each for each in read_resources(plan)}
    links = Links(plan, list(resources.values()))

    def candidates(node, name):
        found = links.candidates(
            resources[f'module.node["{node}"].terraform_data.{name}'], "managed_disk_id", "terraform_data"
        )
        return [each.address.rpartition(".")[2] for each in found]

    assert candidates("db", "by_count[0]") == ["disk[0]"]
    assert candidates("new.1", "by_count[0]") == ["disk[0]", "disk[1]"]
    assert (candidates("new.1", "by_number"), candidates("new.1", 'by_key["log"]')) == (["disk[1]"], ["vm"])


def test_stripping_leaves_no_secret_and_changes_no_result():
    machine = ase()
    real = json.loads((REAL / "plan.json").read_text())
    edits = {
        "lun6": {"caching": "ReadWrite"},
        "vm": {"tags": {"password": "made-up-secret"}, "size": {"a": "made-up-secret"}},
    }
    plan = real | {"resource_changes": real["resource_changes"] + resources_of(machine, edits)}

    sent = stripped(plan, needed(TAGS))

    assert "made-up-secret" not in json.dumps(sent)
    assert check(machine, sent) == check(machine, plan)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent="\u00a0").encode(),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"[command]/bin/terraform-bin show -json tfplan\n{text}\n::debug::stdout: {text}\n".encode(),
        lambda text: f"2026-03-02T08:00:00.1234567Z {text}".encode(),
    ],
)
def test_a_plan_is_read_as_pipelines_save_it(saved):
    text = (REAL / "plan.json").read_text()

    assert plan_in(saved(text)) == json.loads(text)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04made-up-secret", "binary plan"),
        ((REAL / "state.json").read_bytes(), "Terraform state"),
        (b'{"version": 4, "lineage": "made-up-secret", "resources": []}', "Terraform state"),
        (b'{"@level":"info"}\n{"@level":"info"}\n', "plan -json"),
        (b'{"format_version": "2.0", "resource_changes": []}', "format version 2.0"),
        (b'{"format_version": "made-up-secret", "resource_changes": []}', "no format version"),
        (b'{"format_version": "1.2", "variables": "made-up-secret', "cut off"),
        (json.dumps(plan_of()).encode() * 2, "more than one"),
        (b"Terraform will perform the following actions: made-up-secret", "not JSON"),
        (b" \n", "empty"),
        (b" " * (2 << 20), "larger than 1 MiB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_no_plan_is_named_and_not_quoted(monkeypatch, data, cause):
    monkeypatch.setattr(document, "LARGEST_PLAN", 1 << 20)

    with pytest.raises(UnusablePlan, match=cause) as refusal:
        plan_in(data)

    assert "made-up-secret" not in str(refusal.value)


def test_a_resize_that_erases_an_ephemeral_os_disk_does_not_pass():
    hosts = {"files": with_ephemeral_os_disk(ase())}, None

    erased, kept = (check(ase(), host=host, vm={"size": "Standard_E96ds_v5"}) for host in hosts)

    assert (erased.result, kept.result) == ("unknown", "passed")
    assert "a new size erases it" in erased.unknown[0].text


@pytest.mark.parametrize(
    ("size", "result"),
    [("E96s_v5", "unknown"), ("E96-48as_v5", "unknown"), ("E96ds_v5", "passed"), ("E96as_v4", "passed")],
)
def test_a_size_without_the_temporary_disk_that_sap_uses_does_not_pass(size, result):
    machine = ase()
    machine.mount("/sybase/PRD/sybtemp", machine.partition(machine.resource_disk), "tempdbdev.dat")

    found = check(machine, vm={"size": f"Standard_{size}"})

    assert (found.result, "has none" in as_text(found)) == (result, result == "unknown")


def test_a_damaged_plan_is_checked_or_refused():
    machine, chance = ase(), random.Random(18)
    inputs, whole = (
        judged(machine).inputs,
        json.dumps(plan_of(*resources_of(machine, {"lun6": {"lun": 9}, "disk3": REPLACED}))),
    )
    junk = [None, True, 0, -1, 1e400, 2.5, "", "x", [], [[]], [None], {}, {"a": []}]
    results = set()
    for _ in range(40):
        plan = json.loads(whole)
        for entry in chance.sample(plan["resource_changes"], 4):
            holder = chance.choice(
                [entry, entry["change"], *[entry["change"][side] for side in ("before", "after")] * 9]
            )
            holder[chance.choice(list(holder))] = chance.choice(junk)
        try:
            read = TerraformPlan(plan, TAGS)
        except UnusablePlan:
            continue
        host = check_host("host", inputs, plan_for(read, inputs.host, inputs.host.vm.resource_id))
        results.add(asdict(plan_check(read, [host, *check_new_vms(read, START, Policy())]))["result"])

    assert "critical" in results


def test_text_from_a_plan_stays_text():
    entry = resources_of(ase("other"), {"vm": None})[0] | {
        "address": "<b>[a](http://x)|@all #1 `x`\n##vso[task.complete]"
    }
    found = check(ase(), plan_of(entry))

    assert r"\<b\>\[a\](http:&#8203;//x)\|@&#8203;all \#&#8203;1 \`x\` " in as_markdown(found)
    assert "##vso" not in as_text(found)


def test_a_fix_names_the_attribute_of_terraform():
    machine = hana()
    machine.lun(7).write_accelerator = False

    [finding] = checked(machine, only="write-accelerator").findings

    assert finding.fix.endswith('of LUN 7:\ncaching = "None"\nwrite_accelerator_enabled = true')
