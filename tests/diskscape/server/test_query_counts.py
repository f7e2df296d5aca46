"""Each page asks a fixed number of queries, whatever the size of the landscape."""

import contextlib

from sqlalchemy import event

from tests.diskscape.server.test_unchanged_reports import enrol
from tests.support.judging import ase, cached

# Each includes one query for the caller's token.
QUERIES = {}
PATHS = """/landscape /systems /systems/1 /findings /findings/1 /not-evaluated /hosts /hosts/1 /hosts/1/snapshots /timeline
/golives /systems/1/checklist /waivers /benchmarks /alerts /alerts/messages /rules /policy /azure /audit /rejudging /users""".split()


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
    for path in PATHS:
        with queries_of(site) as seen:
            site.get(path)
        found[path] = len(seen)
    return found


def add_system(site, number, nodes):
    for node in range(nodes):
        site.report(cached(ase(f"db{number}{node}", f"P0{number}"), "ReadWrite", 6))
    site.do("PUT", f"/systems/{site.system(f'P0{number}')['id']}/golive", {"planned_on": "2026-06-01"})


def test_no_page_asks_more_of_a_larger_landscape(site):
    add_system(site, 1, nodes=1)
    small = counts(site)
    for number in (1, 2, 3):
        add_system(site, number, nodes=3)
    print(small, counts(site), sep="\n")
    assert small == counts(site) == QUERIES


def test_an_unchanged_report_takes_three_round_trips_to_postgresql(site):
    secret = enrol(site, machine := ase())
    site.report(machine, secret)

    with queries_of(site) as seen:
        site.report(machine, secret)

    assert len(seen) == (3 if site.runtime.engine.dialect.name == "postgresql" else 6)
