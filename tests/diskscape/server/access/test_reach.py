"""A limited session sees only its landscapes, whatever form a statement has."""

import pytest
from sqlalchemy import column, delete, exists, func, select, table, text, union_all, update
from sqlalchemy.orm import aliased

from diskscape.server.db import ties
from diskscape.server.db.golive import ManualItem
from diskscape.server.db.history import FindingNote, HostEvent
from diskscape.server.db.hosts import Host
from diskscape.server.db.judging import Finding
from diskscape.server.db.landscapes import landscape_id_of
from diskscape.server.db.reach import everywhere
from diskscape.server.db.tables import Base
from diskscape.server.errors import Forbidden


def test_every_table_is_tied_to_a_landscape_or_declared():
    """A table that fails here needs a foreign key, or a line in ties.py."""
    assert [name for name in Base.metadata.tables if not ties.condition(name, "sqlite")] == []
    assert (ties.COMMON | ties.CLOSED) - Base.metadata.tables.keys() == set()


def test_no_statement_gets_round_the_limit(site):
    with site.runtime.transaction() as db:
        own, hidden = (
            Host(name=name, origin="import", created_at=site.now, landscape_id=landscape_id_of(db, name))
            for name in ("own", "hidden")
        )
        db.add_all([own, hidden])
        db.flush()
        db.add_all(HostEvent(host_id=each.id, kind="retired", at=site.now, reason=each.name) for each in (own, hidden))
    reach, other, core = frozenset([own.landscape_id]), aliased(Host), Host.__table__.alias()
    names = [
        select(Host.name),
        select(other.name),
        select(core.c.name),
        select(table("hosts", column("name")).c.name),
        select(select(Host.name).cte().c.name),
        select(select(func.min(Host.name)).scalar_subquery()),
        select(Host.name).join(other, other.id >= Host.id).with_for_update(of=Host),
        union_all(select(Host.name), select(other.name).where(other.name == "hidden")),
        select(HostEvent.reason),
    ]

    with site.runtime.transaction(reach) as db:
        assert [db.scalars(each).all() for each in names] == [["own"]] * len(names)
        assert db.connection().scalars(select(core.c.name)).all() == ["own"]
        assert db.scalar(select(func.count()).where(Host.id > 0)) == 1
        assert not db.scalar(select(exists().where(Host.name == "hidden")))
        assert db.get(Host, hidden.id) is None
        for each in Base.metadata.tables.values():
            assert db.scalar(select(func.count()).select_from(each)) <= 1
        with everywhere(db):
            assert db.scalar(select(func.count(Host.id))) == 2
        assert db.execute(update(Host).values(dmi_uuid="changed")).rowcount == 1
        assert db.execute(delete(HostEvent)).rowcount == 1
        assert db.scalars(select(FindingNote).join(Finding)).all() == []
    for run in (
        lambda db: db.execute(text("SELECT * FROM hosts")),
        lambda db: db.connection().exec_driver_sql("DELETE FROM hosts"),
    ):
        with pytest.raises(RuntimeError, match="cannot be limited"), site.runtime.transaction(reach) as db:
            run(db)
    for row in (HostEvent(host_id=hidden.id, kind="retired", at=site.now), ManualItem(title="", description="")):
        with pytest.raises(Forbidden), site.runtime.transaction(reach) as db:
            db.add(row)

    assert [(each.name, each.dmi_uuid) for each in site.rows(Host)] == [("own", "changed"), ("hidden", None)]
    assert [each.reason for each in site.rows(HostEvent)] == ["hidden"]
