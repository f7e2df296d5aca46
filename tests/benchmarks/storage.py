"""What reports leave in each database, on a driven clock."""

from contextlib import closing
from datetime import timedelta

from diskscape.server.accounts.secrets import hash_token
from diskscape.server.reports import store
from diskscape.server.reports.body import ReportIn
from diskscape.server.settings import REPORT_INTERVAL
from tests.benchmarks.landscape import agents
from tests.support.site import Site

_HOSTS, _DAY, _YEAR = 4, timedelta(days=1), timedelta(days=365)
# The first day fills the tables whose rows are only replaced. Nothing is thinned within the next three.
_WARM, _UNTHINNED = _DAY, 4 * _DAY
_VACUUM_EVERY = timedelta(hours=3)


def size_in_bytes(site):
    """A plain VACUUM stands in for autovacuum, which does not follow a driven clock."""
    engine = site.runtime.engine
    if engine.name == "sqlite":
        with site.runtime.reading() as db:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return db.connection().exec_driver_sql(size).scalar()
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        tables = db.exec_driver_sql("SELECT relname FROM pg_stat_user_tables").scalars().all()
        db.exec_driver_sql(f"VACUUM {', '.join(tables)}")
        return db.exec_driver_sql("SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables").scalar()


def _play_a_year(site, whole_year):
    """Thinning leaves one sample a day, and no receipt, of all but the last 14 days. Only those need every report."""
    senders = [each for each in agents(10 * _HOSTS) if each.has_database][:_HOSTS]
    token, sizes, start = site.do("POST", "/enrolment-tokens", {"name": "bench"})["secret"], {}, site.now
    for agent in senders:
        site.do("POST", "/enrolments", {"hostname": agent.machine.name, "secret": agent.secret}, token=token)
    while (age := site.now - start) < _YEAR:
        if not age % _VACUUM_EVERY:
            sizes[age] = size_in_bytes(site)
        for agent in senders:
            if age and not age % (30 * _DAY):
                agent.grow_a_volume()
            store.receive(site.runtime, ReportIn.model_validate(agent.report(site.now)), hash_token(agent.secret))
            site.work()
        is_in_full = whole_year or not _UNTHINNED <= age < _YEAR - store.RECEIPT_LIFETIME - 2 * _DAY
        site.now += REPORT_INTERVAL if is_in_full else _DAY
    assert site.get("/hosts/1/snapshots")["total"] == 13
    return sizes | {_YEAR: size_in_bytes(site)}


def measure(folder, postgres, whole_year=False):
    for name, url in (("SQLite", None), ("PostgreSQL", postgres.new_database())):
        with closing(Site(data_dir=folder / name, database_url=url)) as site:
            sizes = _play_a_year(site, whole_year)
        each = (sizes[_UNTHINNED] - sizes[_WARM]) / _HOSTS / ((_UNTHINNED - _WARM) / REPORT_INTERVAL)
        megabytes = (sizes[_YEAR] - sizes[timedelta(0)]) / _HOSTS / 1e6
        yield f"What an unchanged report leaves in {name}", "under 1 kB", f"{each:.0f} bytes", each < 1000
        yield f"Storage for a host and a year in {name}", "at most 5 MB", f"{megabytes:.1f} MB", megabytes <= 5
