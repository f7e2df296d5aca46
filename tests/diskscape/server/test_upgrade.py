import base64
import json
from datetime import datetime, timedelta

import pytest
from alembic import command
from sqlalchemy import DateTime, LargeBinary, MetaData, text

from diskscape.server.db.engine import connect
from diskscape.server.db.migrate import alembic_config
from diskscape.server.judging.tasks import owe_judging_after_upgrade
from diskscape.server.settings import GivenSettings
from tests.support.judging import FIXTURES, LOG
from tests.support.site import Site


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
