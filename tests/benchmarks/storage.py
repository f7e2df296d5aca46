"""What a year of reports leaves in PostgreSQL, on a driven clock."""

from contextlib import closing
from datetime import timedelta

import psycopg

from diskscape.server.accounts.secrets import hash_token
from diskscape.server.reports import store
from diskscape.server.reports.body import ReportIn
from diskscape.server.settings import REPORT_INTERVAL
from tests.benchmarks.landscape import agents
from tests.support.site import Site

_HOSTS, _DAY, _YEAR = 10, timedelta(days=1), timedelta(days=365)


def _bytes(url):
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("VACUUM FULL")
        return db.execute("SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables").fetchone()[0]


def measure(folder, postgres, whole_year=False):
    """Thinning leaves one sample a day, and no receipt, of all but the last 14 days. Only those need every report."""
    url, senders = postgres.new_database(), [each for each in agents(10 * _HOSTS) if each.has_database][:_HOSTS]
    with closing(Site(data_dir=folder, database_url=url)) as site:
        token, empty, start = site.do("POST", "/enrolment-tokens", {"name": "bench"})["secret"], _bytes(url), site.now
        for agent in senders:
            site.do("POST", "/enrolments", {"hostname": agent.machine.name, "secret": agent.secret}, token=token)
        while (age := site.now - start) < _YEAR:
            for agent in senders:
                if age and not age % (30 * _DAY):
                    agent.grow_a_volume()
                store.receive(site.runtime, ReportIn.model_validate(agent.report(site.now)), hash_token(agent.secret))
                site.work()
            site.now += REPORT_INTERVAL if whole_year or age >= _YEAR - store.RECEIPT_LIFETIME - 2 * _DAY else _DAY
        assert site.get("/hosts/1/snapshots")["total"] == 13
    megabytes = (_bytes(url) - empty) / _HOSTS / 1e6
    return [("Storage for a host and a year", "at most 5 MB", f"{megabytes:.1f} MB", megabytes <= 5)]
