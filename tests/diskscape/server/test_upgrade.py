import base64
import gzip
import json
import subprocess
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from alembic import command
from sqlalchemy import DateTime, LargeBinary, MetaData, text

from diskscape.server.db.engine import connect
from diskscape.server.db.migrate import alembic_config
from diskscape.server.judging.tasks import owe_judging_after_upgrade
from diskscape.server.operations.backup import file as backup_file
from diskscape.server.operations.backup.restoring import restore
from diskscape.server.settings import GivenSettings
from tests.releases.databases import assert_schema_is_current, everything
from tests.releases.populate import assert_works, reopen
from tests.support.judging import FIXTURES, LOG
from tests.support.site import Site

RELEASES = sorted(path.parent for path in FIXTURES.glob("releases/*/facts.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def decoded(column, value):
    if value and isinstance(column.type, DateTime):
        return datetime.fromisoformat(value)
    return base64.b64decode(value) if value and isinstance(column.type, LargeBinary) else value


def write_release(settings, revision):
    engine, tables = connect(GivenSettings(**settings)), MetaData()
    with engine.begin() as db:
        command.upgrade(alembic_config(db), revision)
        tables.reflect(db)
        for name, rows in json.loads((FIXTURES / f"releases/{revision}.json").read_text()).items():
            table = tables.tables[name]
            db.execute(table.insert(), [{key: decoded(table.c[key], row[key]) for key in row} for row in rows])
            if engine.dialect.name == "postgresql" and "id" in table.c:
                db.execute(text(f"SELECT setval(pg_get_serial_sequence('{name}', 'id'), 1000)"))
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgresql"])
def upgraded(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    settings = {"data_dir": tmp_path, "database_url": url}
    write_release(settings, "0001")
    site = Site(**settings)
    site.now += timedelta(minutes=20)
    yield site
    site.close()


def test_what_the_first_release_stored_opens_before_it_is_judged_again(upgraded):
    system = upgraded.get(f"/systems/{upgraded.system('PRD')['id']}")
    [host] = system["hosts"]

    assert (system["status"], system["environment"], system["description"]) == ("critical", "qa", "ERP")
    assert [(each["rule"], each["luns"]) for each in host["findings"]] == [("cache-setting", [5])]
    assert [each["mount"] for each in host["corrections"]] == ["/usr/sap"]
    assert "mount.txt" in upgraded.get(f"/hosts/{host['id']}/evidence")["files"]
    assert LOG in upgraded.call("GET", "/exports/host-disks.csv").text


def test_judging_it_again_applies_the_new_rules_and_rewrites_no_history(upgraded):
    [before], snapshots = upgraded.findings(), upgraded.get("/hosts/1/snapshots")
    with upgraded.runtime.transaction() as db:
        owe_judging_after_upgrade(db, upgraded.now)
    upgraded.work()

    [after] = upgraded.findings("severity=critical")

    assert (after["id"], after["opened_at"], upgraded.events()) == (before["id"], before["opened_at"], ["opened"])
    assert upgraded.get("/hosts/1/snapshots") == snapshots
    assert upgraded.findings("rule=naming-standard") and "lun=5" in upgraded.get("/hosts/1")["plan"]["az"]


def unpacked(release, name):
    return gzip.decompress((release / f"{name}.gz").read_bytes())


def facts_of(release, kind):
    return json.loads((release / "facts.json").read_text())[kind]


def test_a_release_with_real_databases_is_kept():
    assert RELEASES


@each_release
@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_the_database_of_each_release_migrates_keeps_its_rows_and_works(release, kind, request, tmp_path):
    database = {"data_dir": tmp_path}
    if kind == "sqlite":
        (tmp_path / "diskscape.db").write_bytes(unpacked(release, "sqlite.db"))
    else:
        url = database["database_url"] = request.getfixturevalue("postgres").new_database()
        load = ["psql", "--no-psqlrc", "--set", "ON_ERROR_STOP=1", url]
        subprocess.run(load, input=unpacked(release, "postgresql.sql"), check=True, stdout=subprocess.DEVNULL)
    before = everything(**database)

    with closing(reopen(facts_of(release, kind), **database)) as site:
        after = everything(**database)
        assert [table for table in before if len(after.get(table, ())) < len(before[table]) or not before[table]] == []
        assert_schema_is_current(site.runtime.engine)
        assert_works(site, facts_of(release, kind))


@each_release
def test_the_backup_of_each_release_restores(release, tmp_path):
    with (release / "sqlite.backup").open("rb") as stream:
        restore(GivenSettings(data_dir=tmp_path), backup_file.read(stream), replace=False)

    with closing(reopen(facts_of(release, "sqlite"), data_dir=tmp_path)) as site:
        assert_works(site, facts_of(release, "sqlite"))


@each_release
def test_what_the_agent_of_each_release_sends_is_judged(release, site):
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    site.do("POST", "/reports", content=(release / "report.json.gz").read_bytes(), headers=headers)

    assert [(each["rule"], each["mount"], each["luns"]) for each in site.findings("severity=critical")] == [
        ("cache-setting", LOG, [5])
    ]
