import gzip
import io
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass

import pytest
import sqlalchemy as sa

from diskscape.server.db.migrate import head
from diskscape.server.db.read_only import snapshot
from diskscape.server.errors import Conflict, Invalid
from diskscape.server.operations.backup import file as backup_file
from diskscape.server.operations.backup.reading import contents_of
from diskscape.server.operations.backup.restoring import restore
from diskscape.server.settings import GivenSettings
from tests.releases.databases import assert_schema_is_current, connected, everything, load_release
from tests.releases.populate import assert_works, faulty_machine, populate, reopen
from tests.support.forked import ForkedInstallation
from tests.support.processes import PROGRAM, Installation
from tests.support.site import Site
from tests.support.waiting import free_port

KINDS = ["sqlite", "postgresql"]


def new_database(request, kind, folder):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else ""
    return {"data_dir": folder / "data", **({"database_url": url} if url else {})}


@dataclass
class Source:
    database: dict
    facts: dict
    rows: dict
    backup: bytes


@pytest.fixture(scope="module")
def sources(request, tmp_path_factory):
    made = {}

    def source(kind):
        if kind not in made:
            folder = tmp_path_factory.mktemp(kind)
            database = new_database(request, kind, folder)
            made[kind] = Source(database, populate(folder, **database), everything(**database), backed_up(database))
        return made[kind]

    return source


@pytest.fixture(params=KINDS, ids=lambda kind: f"to-{kind}")
def target(request, tmp_path):
    return new_database(request, request.param, tmp_path)


def backed_up(database, progress=lambda *_: None):
    with snapshot(GivenSettings(**database)) as db, contents_of(db) as contents:
        backup_file.write(contents.watched(progress), stream := io.BytesIO())
    return stream.getvalue()


def restored(database, backup, replace=False):
    return restore(GivenSettings(**database), backup_file.read(io.BytesIO(backup)), replace)


def assert_same_rows(database, rows, action="database.restore"):
    found = everything(**database)
    assert found["audit_log"].pop()["action"] == action
    assert found.keys() == rows.keys()
    for table in rows:
        assert found[table] == rows[table], table


def with_a_user(database):
    with closing(Site(**database)) as site:
        site.do("POST", "/users", {"username": "other", "role": "viewer"})
    return everything(**database)


def rewritten(backup, change):
    """A backup with other contents, and a checksum that holds."""
    contents = backup_file.read(io.BytesIO(backup))
    rows = {table.name: [next(contents.rows) for _ in range(table.rows)] for table in contents.manifest.tables}
    change({table.name: table for table in contents.manifest.tables}, rows)
    changed = type(contents)(contents.manifest, (row for table in rows.values() for row in table))
    backup_file.write(changed, stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: f"from-{kind}")
def test_a_round_trip_loses_nothing(sources, kind, target):
    source = sources(kind)
    assert [table for table, rows in source.rows.items() if not rows] == [], "populate.py must fill every table"

    restored(target, source.backup)

    assert_same_rows(target, source.rows)
    with closing(reopen(source.facts, **target)) as site:
        assert_schema_is_current(site.runtime.engine)
        assert_works(site, source.facts)


def test_every_sequence_of_postgresql_goes_on_where_it_was(sources, request, tmp_path):
    source, target = sources("postgresql"), new_database(request, "postgresql", tmp_path)
    restored(target, source.backup)

    def sequences(database):
        with connected(**database) as db:
            return dict(db.execute(sa.text("SELECT sequencename, last_value FROM pg_sequences")).all())

    before = sequences(source.database)
    assert sequences(target) == before | {"audit_log_id_seq": before["audit_log_id_seq"] + 1}


def test_a_backup_shows_one_moment_while_the_server_writes(sources, target, tmp_path):
    source, steps = sources("sqlite"), []
    restored(target, source.backup)
    before = everything(**target)
    with closing(reopen(source.facts, **target)) as site:

        def write_meanwhile(done, total):
            steps.append((done, total))
            site.report(faulty_machine(), token=source.facts["agent_secret"])
            site.do("POST", "/users", {"username": f"late{done}", "role": "viewer"})

        backup = backed_up(target, write_meanwhile)

    restored(copy := {"data_dir": tmp_path / "copy"}, backup)
    assert_same_rows(copy, before)
    assert len(steps) > 2 and steps[-1] == (sum(map(len, before.values())) - 1,) * 2


def test_an_older_database_is_backed_up_as_it_is_and_migrated_when_restored(target, tmp_path):
    load_release("0008", **(old := {"data_dir": tmp_path / "old"}))

    restored(target, backed_up(old))

    assert everything(**old)["alembic_version"] == [{"version_num": "0008"}]
    assert everything(**target)["alembic_version"] == [{"version_num": head()}]
    with closing(Site(**target)) as site:
        assert [(each["rule"], each["luns"]) for each in site.findings("severity=critical")] == [("cache-setting", [6])]


def test_data_is_replaced_only_when_asked(sources, target):
    source, before = sources("sqlite"), with_a_user(target)

    with pytest.raises(Conflict, match="--replace"):
        restored(target, source.backup)
    assert everything(**target) == before

    kept = restored(target, source.backup, replace=True)
    assert_same_rows(target, source.rows)
    if "database_url" not in target:
        with closing(sqlite3.connect(kept)) as old:
            assert old.execute("SELECT username FROM users").fetchall() == [("other",)]


def test_a_migrated_but_empty_database_needs_no_permission(sources, target):
    Site(**target).close()

    assert restored(target, sources("sqlite").backup) is None
    assert_same_rows(target, sources("sqlite").rows)


def test_a_database_that_is_in_use_is_not_replaced(sources, target):
    before = with_a_user(target)
    with closing(Site(**target)), pytest.raises(Conflict, match="Stop the server"):
        restored(target, sources("sqlite").backup, replace=True)

    assert everything(**target) == before


def test_tables_of_others_in_postgresql_are_neither_copied_nor_dropped(sources, request, tmp_path):
    with_a_user(target := new_database(request, "postgresql", tmp_path))
    with connected(**target) as db:
        db.exec_driver_sql("CREATE TABLE theirs AS SELECT 7 AS number")

    assert b"theirs" not in gzip.decompress(backed_up(target))
    restored(target, sources("sqlite").backup, replace=True)
    assert everything(**target)["theirs"] == [{"number": 7}]


def test_an_unreadable_sqlite_file_is_replaced_and_kept(sources, tmp_path):
    (tmp_path / "diskscape.db").write_bytes(wreck := b"no database" * 1000)
    with pytest.raises(Conflict, match=r"cannot be read.*--replace"):
        restored({"data_dir": tmp_path}, sources("sqlite").backup)

    assert restored({"data_dir": tmp_path}, sources("sqlite").backup, replace=True).read_bytes() == wreck
    assert_same_rows({"data_dir": tmp_path}, sources("sqlite").rows)


def test_a_bad_backup_changes_nothing(sources, target):
    good, before = sources("sqlite").backup, with_a_user(target)
    text = gzip.decompress(good)

    def lose_a_host(tables, rows):
        tables["hosts"].rows, rows["hosts"] = tables["hosts"].rows - 1, rows["hosts"][1:]

    def rename_a_column(tables, _):
        tables["users"].columns[1] = "other"

    for backup, cause in [
        (b"", "not a file that"),
        (b"SQLite format 3\0", "not a file that"),
        (gzip.compress(b"[1]\n"), "not a file that"),
        (good[: len(good) // 2], "damaged or cut off"),
        (good[:-1], "damaged or cut off"),
        (gzip.compress(text.replace(b"Basis team", b"Basic team")), "damaged or cut off"),
        (gzip.compress(text.replace(b'"2026-03-02T08:00:01', b'"2026-13-02T08:00:01')), "damaged or cut off"),
        (gzip.compress(text.replace(f'"revision":"{head()}"'.encode(), b'"revision":"9999"')), "newer Diskscape"),
        (gzip.compress(text.replace(f'"revision":"{head()}"'.encode(), b'"revision":"0003"')), "before the first"),
        (gzip.compress(text.replace(b'"diskscape_backup":1', b'"diskscape_backup":2')), "newer Diskscape"),
        (rewritten(good, lose_a_host), "refers to one that hosts lacks|violates foreign key"),
        (rewritten(good, rename_a_column), "'users' does not match its schema revision"),
    ]:
        with pytest.raises((Invalid, Conflict), match=cause):
            restored(target, backup, replace=True)

    assert everything(**target) == before
    assert not list(target["data_dir"].glob(".restore-*"))


def test_a_cut_or_a_flipped_bit_is_noticed_wherever_it_is(sources):
    good, dice = sources("sqlite").backup, random.Random(1)
    # gzip's own header and its last bits of padding hold nothing.
    for place in dice.sample(range(10, len(good) - 9), 60):
        flipped = good[:place] + bytes([good[place] ^ 1 << dice.randrange(8)]) + good[place + 1 :]
        for backup in (good[:place], flipped):
            with pytest.raises((Invalid, Conflict)):
                list(backup_file.read(io.BytesIO(backup)).rows)


def test_a_backup_that_fails_leaves_the_one_before_it(tmp_path):
    (path := tmp_path / "nightly").write_bytes(b"yesterday")

    with pytest.raises(OSError, match="full"), backup_file.replacing(path) as stream:
        stream.write(b"half")
        raise OSError("the disk is full")

    assert (os.listdir(tmp_path), path.read_bytes()) == (["nightly"], b"yesterday")


def test_the_commands_back_up_beside_a_server_and_restore_once_it_has_stopped(tmp_path):
    file = tmp_path / "nightly.backup"
    with ForkedInstallation(tmp_path) as site:
        site.serve()
        client = site.client()
        summary = json.loads(site.run("backup", file, "--format", "json").stdout)
        assert (summary["tables"]["users"], summary["revision"], file.stat().st_mode & 0o777) == (1, head(), 0o600)
        assert client.post("/users", json={"username": "later", "role": "viewer"}).is_success
        for args, cause in [
            (["backup", file], "add --replace"),
            (["backup", tmp_path / "data/diskscape.db", "--replace"], "is not a backup"),
            (["restore", file, "--replace"], "Stop the server"),
        ]:
            done = site.run(*args)
            assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr
        assert "The backup is complete" in site.run("restore", file, "--check").stdout

        site.kill("serve")
        assert "is kept as" in site.run("restore", file, "--replace").stdout
        site.serve()
        assert [user["username"] for user in client.get("/users").json()["items"]] == ["admin"]


def test_the_move_to_postgresql_loses_nothing_and_leaves_sqlite_as_it_was(sources, request, tmp_path):
    source, target = sources("sqlite"), new_database(request, "postgresql", tmp_path)
    shutil.copytree(source.database["data_dir"], target["data_dir"])
    before = (file := target["data_dir"] / "diskscape.db").read_bytes()
    site = Installation(tmp_path, **target)

    done = site.run("move-to-postgresql")

    assert (done.returncode, "Warning" in done.stderr, file.read_bytes() == before) == (0, False, True), done.stderr
    assert_same_rows(target, source.rows, "database.move")
    assert "already holds data" in Installation(tmp_path, **target | source.database).run("move-to-postgresql").stderr
    with closing(reopen(source.facts, **target)) as moved:
        assert_schema_is_current(moved.runtime.engine)
        assert_works(moved, source.facts)


def test_a_moved_sqlite_database_is_refused_until_one_goes_back_on_purpose(request, tmp_path):
    target, old = new_database(request, "postgresql", tmp_path), {"data_dir": tmp_path / "data"}
    rows, file = with_a_user(old), tmp_path / "new.backup"
    moved, forgetful = ForkedInstallation(tmp_path, **target), ForkedInstallation(tmp_path, **old)
    assert moved.run("move-to-postgresql").returncode == 0
    assert "backup of the PostgreSQL database test_" in moved.run("backup", file).stdout

    for site, *command in (
        (forgetful, "serve", "--port", free_port()),
        (forgetful, "backup", tmp_path / "stale.backup"),
        (forgetful, "doctor", "--only", "database"),
        (forgetful, "restore", file),
        (moved, "move-to-postgresql", "--replace"),
    ):
        done = site.run(*command)
        assert done.returncode == 1 and "diskscape.db.moved" in done.stdout + done.stderr, done
    assert not (tmp_path / "stale.backup").exists()

    copy = shutil.copytree(old["data_dir"], tmp_path / "copy")
    (copy / "diskscape.db.moved").unlink()
    assert everything(data_dir=copy) == rows

    assert "is kept as" in forgetful.run("restore", file, "--replace").stdout
    summary = json.loads(forgetful.run("backup", file, "--replace", "--format", "json").stdout)
    assert summary["source"] == f"the SQLite database {tmp_path}/data/diskscape.db"


def test_a_backup_passes_through_a_pipe(sources, tmp_path):
    source, target = sources("sqlite"), {"data_dir": tmp_path}
    backup = subprocess.check_output([PROGRAM, "backup", "-"], env=Installation(tmp_path, **source.database).env)

    subprocess.run([PROGRAM, "restore", "-"], input=backup, env=Installation(tmp_path, **target).env, check=True)

    assert_same_rows(target, source.rows)


def test_without_room_neither_a_backup_nor_a_restore_leaves_anything(sources, tmp_path):
    source, target = sources("sqlite"), {"data_dir": tmp_path / "data"}
    (file := tmp_path / "whole.backup").write_bytes(source.backup)
    before = with_a_user(target)

    for database, args in ((source.database, ["backup", tmp_path / "new"]), (target, ["restore", file, "--replace"])):
        command = ["prlimit", f"--fsize={40 << 10}", sys.executable, "-B", PROGRAM, *args]
        done = subprocess.run(command, env=Installation(tmp_path, **database).env, capture_output=True, text=True)
        assert (done.returncode, done.stderr.startswith("diskscape: ")) == (1, True), done.stderr
        assert "Traceback" not in done.stderr

    assert sorted(os.listdir(tmp_path)) == ["data", "whole.backup"] and everything(**target) == before


@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_that_breaks_off_within_a_table_says_one_line(sources, kind, tmp_path):
    env = Installation(tmp_path, **sources(kind).database).env

    with open("/dev/full", "wb") as full:
        done = subprocess.run([PROGRAM, "backup", "-"], env=env, stdout=full, stderr=subprocess.PIPE, text=True)

    assert done.stderr.startswith("diskscape: ") and "Traceback" not in done.stderr and done.returncode
