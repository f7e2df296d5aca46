import json
import os
import subprocess
import sys

import pytest

from diskscape.demo import arm_bodies, outputs
from diskscape.demo.layouts import with_named_disks
from tests.support.forked import ForkedInstallation
from tests.support.judging import FIXTURES, LOG, ase, cached
from tests.support.prices import answer, items
from tests.support.processes import PROGRAM, Installation
from tests.support.raw_device import raw_log
from tests.support.rule_checks import ASM_LABELS, asm_machine, hana_on_netapp, with_asm
from tests.support.stores import application_on_shares, guessed_hana, with_netapp

HOST = FIXTURES / "hosts/ase-bad"


@pytest.fixture
def check(tmp_path):
    def run(machine, *args, without=None, files=None, kind=ForkedInstallation):
        for name, text in (files or outputs.capture(machine)).items():
            if name != without:
                (tmp_path / name).write_text(text)
        return kind(tmp_path).run("check", tmp_path, "--details", *args)

    return run


@pytest.mark.parametrize(
    ("setting", "without", "status", "code"),
    [
        ("None", None, "ok", 0),
        ("ReadOnly", None, "warning", 1),
        ("ReadWrite", None, "critical", 2),
        ("None", "imds.json", "unknown", 3),
    ],
)
def test_the_exit_code_follows_the_status(check, setting, without, status, code):
    done = check(cached(ase(), setting, 6), "--format", "json", without=without)

    assert (json.loads(done.stdout)["status"], done.returncode) == (status, code)


def test_the_file_of_a_vm_is_checked_and_priced_by_itself(tmp_path):
    vm, prices = tmp_path / "azure-vm.json", tmp_path / "prices.json"
    vm.write_text(json.dumps(arm_bodies.vm(cached(with_named_disks(ase()), "ReadWrite", 6))))
    prices.write_text(answer(items()))

    done = Installation(tmp_path).run("check", vm, "--prices", prices, "--format", "json")

    result = json.loads(done.stdout)
    [finding] = [each for each in result["findings"] if each["rule"] == "cache-setting"]
    assert (done.returncode, finding["suspected"], finding["luns"]) == (1, True, [6])
    assert (result["cost"]["monthly"] > 0, result["cost"]["currency"], result["cost"]["unpriced"]) == (True, "USD", [])


def test_the_json_has_the_promised_keys(check):
    result = json.loads(check(cached(ase(), "ReadWrite", 6), "--format", "json").stdout)

    [volume] = [each for each in result["volumes"] if each["mount"] == LOG]
    promised = {"sid": "PRD", "database": "ase", "role": "log", "fs_type": "xfs", "stripes": 2, "stripe_size": 32768}
    assert (result["host"], promised.items() <= volume.items()) == ("prddb01", True)
    assert {"kind": "data", "lun": 6, "caching": "ReadWrite"}.items() <= volume["disks"][1].items()
    assert {"rule", "severity", "mount", "luns", "expected", "observed", "fix"} <= result["findings"][0].keys()
    assert {"rule", "reason"} <= result["not_evaluated"][0].keys()


def test_the_tree_marks_the_disk_and_keeps_host_text_and_commands_whole(check):
    machine = cached(ase(), "ReadWrite", 6)
    machine.mount("/[red]x:smile:\x1b]0;title\x07", "files:/x")

    lines = check(machine).stdout.splitlines()

    assert any("LUN 6" in line and "CRITICAL" in line for line in lines)
    assert any("az vm update" in line and line.endswith("--set \\") for line in lines)
    assert any("/[red]x:smile:\ufffd]0;title" in line for line in lines)


def test_the_summary_fits_one_screen_and_details_add_the_fixes(tmp_path):
    summary, details = (Installation(tmp_path).run("check", HOST, *more).stdout for more in ([], ["--details"]))

    assert len(summary.splitlines()) <= 24 and "Status: CRITICAL" in summary and "cache-setting" in summary
    assert details.startswith(summary.partition("\nAdd --details")[0])
    assert 'caching = "None"' in details and "az vm update" not in summary


def test_the_command_for_what_is_missing_is_named(check):
    assert "Metadata:true" in check(ase(), without="imds.json").stdout
    assert "To check the rest" not in check(ase()).stdout


def test_the_plan_names_the_rules_that_are_off(check, tmp_path_factory):
    policy = tmp_path_factory.mktemp("policy") / "ours.toml"
    policy.write_text("format = 1\n[landscape.rules.cache-setting]\nenabled = false\n")

    done = check(cached(ase(), "ReadWrite", 5, 6), "--plan", "--policy", policy)

    assert done.stdout.endswith("Status: ok\nTurned off by the policy: cache-setting\n")


@pytest.mark.parametrize(
    "args", [[], ["missing"], [FIXTURES / "README.md"], [FIXTURES, "--format", "xml"], [FIXTURES, "--nonsense"]]
)
def test_bad_usage_and_unusable_input_exit_with_3(tmp_path, args):
    done = Installation(tmp_path).run("check", *args)

    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (3, "", False)
    assert done.stderr


def test_check_does_not_load_the_server():
    code = "import sys, diskscape.cli.main; print({'diskscape.server', 'sqlalchemy'} & sys.modules.keys())"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["check"], 3),
        (["check", HOST, "--policy"], 3),
        (["parse", "df"], 1),
        (["explain", "--disks=1xP30"], 1),
        (["verify"], 3),
    ],
)
def test_utf_16_with_no_bom_is_refused_with_the_cause(tmp_path, args, code):
    (tmp_path / "file").write_text("format = 1\n", encoding="utf-16-le")

    done = Installation(tmp_path).run(*args, tmp_path / "file")

    assert (done.returncode, done.stdout) == (code, "")
    assert "file is unreadable: it is UTF-16 with no byte order mark" in done.stderr


def test_an_output_that_knows_only_ascii_gets_the_tree_too(check, monkeypatch):
    machine = cached(ase(), "ReadWrite", 6)
    machine.mount("/größe", "files:/x")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")

    done = check(machine, kind=Installation)

    assert (done.returncode, "+-- " in done.stdout, "/gr??e" in done.stdout, done.stderr) == (2, True, True, "")


@pytest.mark.parametrize("output", ["text", "json"])
def test_a_closed_pipe_is_no_verdict(output):
    reader, writer = os.pipe()
    os.close(reader)

    with open(writer, "wb") as pipe:
        done = subprocess.run([PROGRAM, "check", HOST, "--format", output], stdout=pipe, stderr=subprocess.PIPE)

    assert (done.returncode, done.stderr) == (3, b"")


def test_a_raw_device_is_drawn_as_a_volume_with_its_role_and_its_finding(tmp_path):
    machine, files = raw_log()
    for name, text in (outputs.capture(machine) | files).items():
        (tmp_path / name).write_text(text)

    _, beneath = Installation(tmp_path).run("check", tmp_path, "--details").stdout.split("LUN 9  ASE log  raw device\n")

    assert beneath.splitlines()[1].endswith("cache ReadWrite  CRITICAL cache-setting")


def test_a_disk_group_is_drawn_with_its_members_and_its_finding(check):
    machine = cached(asm_machine(), "ReadWrite", 4)

    text = check(machine, files=with_asm(machine, ASM_LABELS)).stdout

    _, faulty, sound, *_ = text.split("+OLOG  Oracle log  ASM disk group\n")[1].splitlines()
    assert faulty.endswith("cache ReadWrite  CRITICAL cache-setting") and sound.endswith("cache None")
    assert "\nCRITICAL cache-setting  +OLOG\n" in text


def test_a_share_is_drawn_with_its_facts_and_its_finding(check):
    machine = hana_on_netapp(log_mibps=12.5)

    text = check(machine, files=with_netapp(machine)).stdout

    assert "NetApp Files  10.1.9.4:/HDB-log-1  Ultra  4,096 GiB  13 MB/s  zone 1  WARNING hana-throughput\n" in text
    assert "10.1.9.4:/HDB-data-1  Ultra  4,096 GiB  738 MB/s  zone 1\n" in text


@pytest.mark.parametrize("args", [[], ["--plan"]])
def test_the_next_steps_follow_the_status_with_their_commands_unbroken(check, args):
    [step] = json.loads(check(hana_on_netapp(), "--format", "json").stdout)["next_steps"]

    _, after = check(hana_on_netapp(), *args).stdout.split("Status: ")

    assert step["step"] in " ".join(after.split()) and f"\n    {step['command']}\n" in after


def test_a_guess_is_marked(check):
    machine, files = guessed_hana()

    assert "WARNING data-log-share-disk  /hana  (suspected)\n" in check(machine, files=files).stdout


def test_an_application_server_is_named_unless_a_volume_may_hold_a_database(check):
    machine = application_on_shares()
    assert "This is an application server" in check(machine).stdout

    machine.mount("/data", machine.attach(1, 512)[0])

    assert "No database was recognised" in check(machine).stdout
