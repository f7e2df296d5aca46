import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from diskscape.cli.entry import CheckArguments, plain_check
from diskscape.cli.main import app
from tests.support.judging import FIXTURES

HOST = str(FIXTURES / "hosts/ase-bad")


def run(module, *args, afterwards="pass", **options):
    code = f"import sys, diskscape.cli.{module} as cli\ntry: cli.main()\nfinally: {afterwards}"
    return subprocess.run([sys.executable, "-c", code, *args], capture_output=True, text=True, **options)


def test_options_are_read_in_any_order_and_spelling():
    assert plain_check(["check", "--format=json", "-", "--plan", "--policy", "a=b.toml"]) == CheckArguments(
        Path("-"), as_json=True, policy=Path("a=b.toml"), only_plan=True
    )


@pytest.mark.parametrize(
    "line",
    ["", "rules", "check", "check a b", "check a --help", "check a --format xml", "check a --policy", "check -- a"],
)
def test_anything_but_a_plain_check_is_left_to_typer(line):
    assert plain_check(line.split()) is None


@pytest.mark.parametrize("args", [["check", HOST], ["check", HOST, "--format", "json"], ["check"], ["--version"]])
def test_it_answers_as_typer_does(args):
    short, long = run("entry", *args), run("main", *args)

    assert (short.returncode, short.stdout, short.stderr) == (long.returncode, long.stdout, long.stderr)


def test_a_plain_check_loads_nothing_that_it_does_not_need():
    unwanted = {"typer", "rich", "sqlalchemy", "diskscape.server", "tomllib", "tarfile", "zipfile"}

    done = run("entry", "check", HOST, afterwards=f"print({unwanted} & sys.modules.keys())")

    assert done.stdout.endswith("Status: CRITICAL\nset()\n")


def test_an_output_that_knows_only_ascii_gets_the_tree_too():
    done = run("entry", "check", HOST, env={"PYTHONIOENCODING": "ascii"})

    assert (done.returncode, "+-- " in done.stdout, done.stderr) == (2, True, "")


@pytest.mark.parametrize("command", ["check", "parse", "explain", "rules", "verify", "gate"])
def test_the_help_of_a_command_has_examples_and_offers_json(command):
    shown = CliRunner().invoke(app, [command, "--help"]).stdout

    assert f"diskscape {command} " in shown.partition("Examples:\n")[2]
    assert "--format" in shown.partition("Options:")[2]
