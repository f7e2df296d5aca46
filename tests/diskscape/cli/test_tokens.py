"""`diskscape token`."""

import json

from typer.testing import CliRunner

from diskscape.cli.accounts import token


def test_tokens_are_limited_listed_and_revoked(migrated_sqlite, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(token, arguments, env={"DISKSCAPE_DATA_DIR": str(tmp_path)})

    limited = run("create", "--role", "viewer", "--landscape", "emea", "--landscape", "APAC", "--landscape", "EMEA")
    assert limited.stdout.startswith("dst_") and "The landscape APAC is new" in limited.stderr
    run("create", "--role", "admin", "--name", "everything")

    assert run("revoke", "1").exit_code == 0
    assert run("revoke", "9").exit_code != 0
    listed = json.loads(run("list", "--format", "json").stdout)["items"]
    assert [(each["landscapes"], each["state"]) for each in listed] == [(["APAC", "emea"], "revoked"), (None, "active")]
    assert run("list").stdout.splitlines()[2].split() == ["2", "everything", "admin", "all", "none", "active"]
