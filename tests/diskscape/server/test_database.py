import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import delete, text, update
from sqlalchemy.exc import DatabaseError

from diskscape.server.db.audit import AuditEntry
from diskscape.server.db.migrate import migrate
from diskscape.server.db.tables import Base
from diskscape.server.errors import Conflict


def test_the_migrations_make_the_schema_of_the_models(site):
    with site.runtime.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


@pytest.mark.parametrize(
    "statement", [update(AuditEntry).values(actor="nobody"), delete(AuditEntry)], ids=["update", "delete"]
)
def test_the_audit_log_is_append_only(site, statement):
    site.do("POST", "/users", {"username": "basis", "role": "viewer"})

    with pytest.raises(DatabaseError, match="append-only"), site.runtime.transaction() as db:
        db.execute(statement)


def test_a_database_from_a_newer_version_is_refused(site):
    with site.runtime.transaction() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(Conflict, match="newer"):
        migrate(site.runtime.engine)
