"""What a bundle says of its host, and what follows when a part of it is lacking."""

import json
import random
import re

import pytest

from diskscape.cli.files import read_capture
from diskscape.core.sources.capture.files import capture_of
from diskscape.core.sources.evidence import read_evidence
from tests.diskscape.core.assemble.test_captured_hosts import assert_matches_truth
from tests.support.bundles import packed, section, sosreport, supportconfig
from tests.support.judging import FIXTURES, checked, judge_capture, result, volume

HOSTS = [f"hosts/{name}" for name in ("ase-bad", "ase-good", "hana-good", "hana-nvme", "ora-md", "two-sids")]
BAD, GOOD = HOSTS[:2]
DMSETUP, METADATA = "sos_commands/devicemapper/dmsetup_table", "public_cloud/metadata.txt"
DATA = "/sybase/AS2/sapdata_2"
both = pytest.mark.parametrize("tool", [sosreport, supportconfig])


def read(members):
    return capture_of([("bundle.tar", packed(members, ""))])


def view(members):
    capture = read(members)
    return checked(capture.files, errors=capture.errors)


def alarms(seen):
    return {
        (each.rule, each.severity, each.mount, tuple(each.luns)) for each in seen.findings if each.severity != "info"
    }


def without_section(members, title):
    return {path: re.sub(rf"(?s)# \S*{title}.*?(?=#==\[|\Z)", "", text, count=1) for path, text in members.items()}


@both
@pytest.mark.parametrize("host", HOSTS)
def test_a_bundle_shows_its_host_s_true_layout_and_faults(tool, host):
    seen, by_agent = view(tool(host)), checked(read_capture(FIXTURES / host).files)

    assert_matches_truth(seen, FIXTURES / host)
    assert (seen.host, seen.status, alarms(seen), seen.problems) == (
        by_agent.host,
        by_agent.status,
        alarms(by_agent),
        {},
    )
    assert [each.size_bytes for each in seen.volumes] == [each.size_bytes for each in by_agent.volumes]


@both
def test_thin_mirrored_and_snapshotted_volumes_keep_their_shape(tool):
    host = "lab/thin-and-mirrored"

    shapes = [
        [(len(each.disks), each.stripes, each.stripe_size) for each in seen.volumes]
        for seen in (view(tool(host)), checked(read_capture(FIXTURES / host).files))
    ]

    assert shapes[0] == shapes[1]


@both
def test_only_the_usual_files_are_kept_and_only_the_network_s_settings(tool):
    capture = read(tool(BAD))

    assert set(capture.files) - {"mdstat.txt"} == {
        *("hostname.txt", "uname.txt", "os-release.txt", "lsscsi.txt", "lsblk.txt", "lvs.json", "mount.txt"),
        *("fstab.txt", "df.txt", "azure-links.txt", "imds.json", "sysctl.txt"),
    }
    assert list(dict(read_evidence(capture).sysctl.rows)) == [
        *("net.core.rmem_max", "net.ipv4.tcp_rmem", "sunrpc.tcp_slot_table_entries")
    ]
    assert not re.search("hunter2|annemarie|0badcafe", str(capture))


@pytest.mark.parametrize("lacking", ["lsblk", "/proc/partitions", "lsscsi", "/mount", "/sbin/lvs"])
def test_a_supportconfig_maps_without_one_of_its_sections(lacking):
    members = without_section(supportconfig(BAD), lacking)

    assert members != supportconfig(BAD)
    assert_matches_truth(view(members), FIXTURES / BAD)


def test_a_supportconfig_without_lvm_s_outputs_raises_no_alarm():
    assert alarms(view(supportconfig(GOOD) | {"lvm.txt": ""})) == set()


def test_a_supportconfig_saved_on_windows_reads_the_same():
    members = supportconfig(BAD)

    assert read({path: text.replace("\n", "\r\n") for path, text in members.items()}) == read(members)


def test_the_label_of_an_asm_disk_is_read_from_its_column():
    members = supportconfig(BAD)
    lsblk = "NAME   KNAME MAJ:MIN FSTYPE    LABEL     RO RM MODEL        SIZE MOUNTPOINT\n"
    lsblk += "sdh    sdh     8:112                      0  0 Virtual Disk 256G\n"
    lsblk += "`-sdh1 sdh1    8:113 oracleasm DATAOP102  0  0              256G\n"
    members["fs-diskio.txt"] = section("/bin/lsblk -i -o 'NAME'", lsblk) + members["fs-diskio.txt"]

    rows = read_evidence(read(members)).block_devices.rows

    assert [(row.fs_type, row.label, row.parent) for row in rows] == [
        (None, None, None),
        ("oracleasm", "DATAOP102", "sdh"),
    ]


def test_without_the_kernel_s_table_a_sosreport_s_lvs_gives_the_stripes():
    members = {path: text for path, text in sosreport(GOOD).items() if path != DMSETUP}

    assert_matches_truth(view(members), FIXTURES / GOOD)


def test_lvs_with_only_a_warning_leaves_the_stripes_unknown():
    members = sosreport(GOOD) | {DMSETUP: "/dev/mapper/control: open failed: Permission denied\n"}
    members |= {path: "  WARNING: File locking is disabled.\n" for path in members if "/lvs_" in path}

    seen = view(members)

    assert ("lvs.txt" in seen.problems, alarms(seen)) == (True, set())
    assert {each.stripes for each in seen.volumes if each.vg} == {None}


@pytest.mark.parametrize("end", ["", "vg--sapdata2-lv_sapdataAS2_2: 2147467264 1073733632 linear 8:\n"])
def test_a_volume_whose_last_segment_is_cut_off_has_no_known_shape(end):
    members = sosreport(BAD)
    first, _, *others = members[DMSETUP].splitlines(True)

    assert volume(view(members | {DMSETUP: "".join([*others, first, end])}), DATA).stripes is None


@pytest.mark.parametrize(("tool", "table"), [(sosreport, DMSETUP), (supportconfig, "lvm.txt")])
def test_a_stripe_on_a_disk_that_the_kernel_no_longer_has_is_a_lost_device(tool, table):
    members = tool(BAD)

    seen = view(members | {table: members[table].replace(" 8:128 ", " 65:240 ")})

    assert ("device-missing", "critical", DATA) in {each[:3] for each in alarms(seen)}


def test_a_command_that_timed_out_is_incomplete():
    members = supportconfig(BAD)
    stopped = "\n# ERROR: Command did not complete within the timeout period.\nroot 812 1 0 06:07 ? df -hT\n\n"
    members["basic-health-check.txt"] += stopped

    assert "time limit" in read(members).errors["df.txt"]


@pytest.mark.parametrize(
    ("tool", "df"), [(sosreport, "sos_commands/filesys/df_-al_-x_autofs"), (supportconfig, "basic-health-check.txt")]
)
def test_a_row_of_df_that_is_cut_off_is_no_mount(tool, df):
    members = tool(BAD)

    seen = view(members | {df: members[df].partition("ta_3")[0]})

    assert_matches_truth(seen, FIXTURES / BAD)
    assert "cut short" in seen.problems["df.txt"]


def test_nfs_that_sos_s_df_leaves_out_is_mounted_and_of_unknown_space():
    members = sosreport(GOOD)
    members["sos_commands/filesys/mount_-l"] += "10.1.0.4:/trans on /usr/sap/trans type nfs4 (rw,vers=4.1,hard)\n"

    host = judge_capture(read(members)).host

    assert "/usr/sap/trans" in {each.key for each in host.volumes} - host.space.keys()


@pytest.mark.parametrize(
    "change",
    [lambda text: "", lambda text: text[: text.index("dataDisks[2]")], lambda text: text[: text.index("compute:")]],
    ids=["emptied", "cut", "failed"],
)
def test_metadata_that_is_not_whole_leaves_the_host_unknown(change):
    members = supportconfig(GOOD)

    seen = view(members | {METADATA: change(members[METADATA])})

    assert (seen.status, alarms(seen)) == ("unknown", set())


def test_a_value_of_several_lines_does_not_disturb_the_metadata():
    members = supportconfig(BAD)
    tags = members[METADATA].replace("    vmId:", "    tags: note:first\nowner: second\n\n    vmId:")

    assert view(members | {METADATA: tags}) == view(members)
    assert "second" not in read(members | {METADATA: tags}).files["imds.json"]


def test_a_sosreport_s_failed_request_for_metadata_leaves_the_host_unknown():
    failed = {"sos_commands/azure/instance_metadata.json": "Failed to query Azure IMDS: timed out"}

    assert view(sosreport(GOOD) | failed).status == "unknown"


CIB = f"""<cib><configuration><resources><primitive id="fs" class="ocf" provider="heartbeat" type="Filesystem">
<instance_attributes><nvpair name="directory" value="{DATA}"/></instance_attributes></primitive>
<primitive id="fence" type="fence_azure_arm"><instance_attributes><nvpair name="passwd" value="hunter2"/>
</instance_attributes></primitive></resources></configuration></cib>
"""
PCS = f" Resource: fs (class=ocf provider=heartbeat type=Filesystem)\n  Attributes: directory={DATA} fstype=xfs\n"
STOPPED = "Signon to CIB failed: Transport endpoint is not connected\n"


@pytest.mark.parametrize(
    ("tool", "cluster", "expected"),
    [
        (sosreport, {}, "failed"),
        (sosreport, {"sos_commands/pacemaker/pcs_config": PCS}, "not-applicable"),
        (sosreport, {"sos_commands/pacemaker/pcs_config": "Error: unable to get cib\n"}, "not-evaluated"),
        (sosreport, {"etc/corosync/corosync.conf": "totem {\n}\n"}, "not-evaluated"),
        (supportconfig, {"ha.txt": section("/usr/sbin/cibadmin -Q", CIB)}, "not-applicable"),
        (supportconfig, {"ha.txt": section("/usr/sbin/cibadmin -Q", STOPPED)}, "not-evaluated"),
    ],
)
def test_a_mount_outside_fstab_is_a_fault_only_where_no_cluster_may_mount_it(tool, cluster, expected):
    capture = read(tool(BAD) | cluster)

    assert result(capture.files, "fstab-missing", DATA, errors=capture.errors) == expected
    assert "hunter2" not in str(capture)


def test_sap_instances_come_from_the_names_of_profiles_or_from_the_plugin():
    by_sos = {"sos_commands/sapnw/AS2_D00_app1_parameters": "icm/password = hunter2\n"}
    by_sos["sos_commands/sapnw/SAPInstances"] = " Inst Info : AS2 - 00 - app1 - 753, patch 900\n"
    line = "/usr/sap/AS2/D00/exe/sapstartsrv pf=/usr/sap/AS2/SYS/profile/AS2_D00_app1 -D -u as2adm\n"
    by_plugin = {"plugin-ha_sap.txt": section("/usr/bin/cat /usr/sap/sapservices", f"#!/bin/sh\n{line}")}

    for members in (sosreport(BAD) | by_sos, supportconfig(BAD) | by_plugin):
        assert tuple(read_evidence(read(members)).instances) == ((("AS2", "D00"),), None)


def test_an_instance_of_which_nothing_else_is_seen_is_a_gap():
    listed = {"sos_commands/sapnw/SAPInstances": " Inst Info : HX1 - 00 - db1 - 753, patch 900\n"}

    assert "HX1" in read(sosreport(GOOD) | listed).errors["sapservices.txt"]


def test_what_is_added_to_a_bundle_fills_its_gaps():
    members = supportconfig(BAD)
    members[METADATA] = members[METADATA].partition("compute:")[0]
    imds = (FIXTURES / BAD / "imds.json").read_bytes()

    for capture in (
        capture_of([("scc.txz", packed(members)), ("vm.json", imds)]),
        capture_of([("scc.txz", packed(members))], imds.decode()),
        read(members | {"imds.json": imds.decode()}),
    ):
        assert (json.loads(capture.files["imds.json"]), capture.errors) == (json.loads(imds), {})


@both
@pytest.mark.parametrize("seed", range(4))
def test_a_member_that_is_lost_or_cut_never_hides_a_wrong_cache_or_invents_an_alarm(tool, seed):
    rng, host = random.Random(seed), HOSTS[seed]
    members = tool(host)
    whole = view(members)
    # Nothing shows that a copied file was cut, and sos cuts only logs.
    for path in rng.sample([path for path in members if "." in path or "sos_commands/" in path], 6):
        seen = view(members | {path: members[path][: rng.choice([0, rng.randrange(len(members[path]))])]})

        assert {each[:3] for each in alarms(seen)} <= {each[:3] for each in alarms(whole)}, path
        assert seen.status != "ok" or whole.status == "ok", path
