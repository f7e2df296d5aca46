"""Each page asks a fixed number of queries, whatever the size of the landscape."""

import contextlib

from sqlalchemy import event

from tests.support.judging import ase, cached

# Each includes one query for the caller's token.
QUERIES = {
    "/landscape": 7,
    "/systems": 7,
    "/systems/1": 20,
    "/findings": 5,
    "/findings/1": 10,
    "/not-evaluated": 3,
    "/hosts": 6,
    "/hosts/1": 13,
    "/hosts/1/snapshots": 4,
    "/history": 13,
    "/history/open-findings": 5,
    "/systems/1/comparison": 12,
    "/hosts/1/space": 7,
    "/golives": 22,
    "/systems/1/checklist": 20,
    "/waivers": 3,
    "/benchmarks": 3,
    "/alerts": 7,
    "/alerts/messages": 3,
    "/rules": 1,
    "/policy": 3,
    "/azure": 4,
    "/audit": 3,
    "/rejudging": 4,
    "/judging-delay": 3,
    "/users": 3,
}
# These grow with the one system that they show.
MORE_FOR_A_NODE = {"/systems/1/comparison": 4, "/systems/1/checklist": 2, "/golives": 2}


@contextlib.contextmanager
def queries_of(site):
    seen = []

    def note(_connection, _cursor, statement, *_):
        if not statement.startswith("BEGIN"):
            seen.append(statement)

    event.listen(site.runtime.engine, "before_cursor_execute", note)
    yield seen
    event.remove(site.runtime.engine, "before_cursor_execute", note)


def counts(site):
    found = {}
    for path in QUERIES:
        with queries_of(site) as seen:
            site.get(path)
        found[path] = len(seen)
    return found


def add_system(site, number, nodes):
    for node in range(nodes):
        site.report(cached(ase(f"db{number}{node}", f"P0{number}"), "ReadWrite", 6))


def test_no_page_asks_more_of_a_larger_landscape(site):
    add_system(site, 1, nodes=1)
    # The board fills the whole checklist of each system that it lists, so it keeps to this one.
    site.do("PATCH", "/systems/1/golive", {"planned_on": "2026-06-01"})
    small = counts(site)
    for number in (1, 2, 3):
        add_system(site, number, nodes=3)

    assert small == QUERIES
    assert counts(site) == {path: count + 2 * MORE_FOR_A_NODE.get(path, 0) for path, count in QUERIES.items()}
