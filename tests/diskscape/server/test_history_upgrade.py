"""What was stored before the history tables existed."""

import importlib.util
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.operations import Operations

from diskscape.server.db.history import Stay
from diskscape.server.db.judging import Snapshot
from tests.diskscape.server.test_history import report_on
from tests.support.judging import ase, cached

MIGRATION = Path(__file__).parents[3] / "migrations/versions/0004_history.py"


def migrate_again(site):
    spec = importlib.util.spec_from_file_location("migration", MIGRATION)
    migration = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(migration)
    with site.runtime.engine.begin() as db, Operations.context(MigrationContext.configure(db)) as op:
        for table in ("sid_stays", "host_events", "finding_owners", "finding_notes", "thinning_schedule", "pulse"):
            op.drop_table(table)
        for index in ("ix_snapshots_news_at", "ix_finding_events_severity_at"):
            op.drop_index(index)
        for column in ("until", "news", "changes", "sids"):
            op.drop_column("snapshots", column)
        op.drop_column("hosts", "heard_at")
        migration.upgrade()
    site.runtime.engine.dispose()


def recorded(site):
    stays = [(stay.sid, stay.since, stay.left_at) for stay in site.rows(Stay)]
    return site.get("/history?info=true"), stays, [snapshot.until for snapshot in site.rows(Snapshot)]


def test_the_upgrade_works_out_what_judging_would_have_recorded(site):
    report_on(site, 0, ase(), without=["imds.json"])
    for number, machine in enumerate([ase(), cached(ase(), "ReadWrite", 6), ase(sid="QAS")], 1):
        report_on(site, number, machine)
    before = recorded(site)

    migrate_again(site)

    assert recorded(site) == before
