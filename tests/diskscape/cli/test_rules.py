import json
from pathlib import Path

import pytest

from diskscape.core.rules import catalogue
from diskscape.demo import outputs
from tests.support.judging import ase, cached
from tests.support.processes import Installation

ROOT = Path(__file__).parents[3]


@pytest.fixture
def run(tmp_path):
    return Installation(tmp_path).run


def test_the_manual_is_what_the_rule_files_say(run):
    assert (ROOT / "docs/rules.md").read_text() == run("rules", "--format", "markdown").stdout, "run `make docs`"


def test_every_rule_is_listed_and_has_a_whole_page(run):
    listed, pages = run("rules").stdout, json.loads(run("rules", "--format", "json").stdout)["items"]

    assert [page["id"] for page in pages] == list(catalogue())
    for page in pages:
        assert page["id"] in listed and page["reference"].startswith("https://")
        assert all(page[key] for key in ("title", "fails_when", "severities", "why", "cure"))
        assert {setting["rule"] for setting in page["settings"]} <= {page["id"]}


def test_one_rule_is_explained_and_a_misspelt_one_is_refused(run):
    wrong = run("rules", "io-timout")

    assert "scsi_seconds" in run("rules", "io-timeout").stdout
    assert wrong.returncode == 1 and "Did you mean io-timeout?" in wrong.stderr


def test_check_takes_a_policy_and_refuses_a_bad_one(run, tmp_path):
    capture, policy = tmp_path / "capture", tmp_path / "policy.toml"
    capture.mkdir()
    for name, text in outputs.capture(cached(ase(), "ReadWrite", 6)).items():
        (capture / name).write_text(text)
    policy.write_text('format = 1\n[systems.PRD.rules.cache-setting]\nseverity = "warning"\n', encoding="utf-16")
    planned = run("check", capture, "--policy", policy, "--plan")
    assert planned.returncode == 1 and "dataDisks[lun=6]" in planned.stdout

    policy.write_text('format = 1\n[systems.PRD.rules.cache-setting]\nseverity = "low"\n')
    refused = run("check", capture, "--policy", policy)

    assert (refused.returncode, refused.stdout) == (3, "") and "line 3" in refused.stderr
