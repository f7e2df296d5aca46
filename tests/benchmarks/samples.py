"""Load on the server: keeping up with it, the Load page in a large landscape, and what it takes to store."""

import gzip
import json
import random
import statistics
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from sqlalchemy import text

from diskscape.core.performance.load.use import DAYS_KEPT
from diskscape.demo.made_up_load import Work, as_file
from diskscape.server.accounts.secrets import hash_token
from diskscape.server.load.blocks import DAY, DAYS, DETAIL, HOURS, MINUTES
from diskscape.server.reports import store
from diskscape.server.reports.body import ReportIn
from diskscape.server.settings import REPORT_INTERVAL
from tests.benchmarks import alerting, load, storage
from tests.benchmarks.landscape import agents
from tests.benchmarks.stack import say
from tests.support.site import Site

_DISKS, _RATE = 16, 5000 / REPORT_INTERVAL.total_seconds()
_SENDERS, _FAULTS, _WITH_HISTORY, _PAGE_SAMPLES = 300, 20, 50, 20
_KINDS = "'judge-host', 'judge-many', 'read-vm', 'take-load'"
_BLOCK = "step, start, expires_at, sources, is_partly_thinned, data"


def _with_16_disks(agent):
    machine = agent.machine
    while missing := max(_DISKS - len(machine.disks), 0):
        name = f"more{len(machine.disks)}"
        machine.mount(f"/{name}", machine.lv(f"vg_{name}/lv_{name}", machine.attach(min(missing, 4), 512), 256))
    return agent


def _report(agent, since, until, at=None):
    """Every figure of every disk swings by 30% from one sample to the next."""
    works = {mount: Work(70, 50, 32) for mount, device in agent.machine.mounts.items() if not isinstance(device, str)}
    body = agent.report(at)
    body["files"] |= as_file(agent.machine, since, until, lambda _: works)
    return body


def _prepared(agent, since, until):
    return agent.secret, gzip.compress(json.dumps(_report(agent, since, until)).encode())


def _now():
    return datetime.now(UTC).replace(second=0, microsecond=0)


def keeping_up(stack):
    healthy = {each.sid: each for each in stack.agents if each.has_database and each.log_disk.caching == "None"}
    victims = list(healthy.values())[-min(_FAULTS, len(stack.agents) // 20) :]
    fitting = [each for each in stack.agents if each not in victims and len(each.machine.disks) <= _DISKS]
    senders = [_with_16_disks(each) for each in fitting[-_SENDERS:]]
    # The new disks and the first samples are changes, which cost more than the reports that follow for months.
    for back in (2, 1):
        since = _now() - (back + 1) * REPORT_INTERVAL
        load.post_all(stack.port, [_prepared(each, since, since + REPORT_INTERVAL) for each in senders])
        stack.settle(f"{_KINDS}, 'write-alerts', 'deliver-messages'")
    now = _now()
    reports = [_prepared(each, now - REPORT_INTERVAL, now) for each in senders]
    lag = []

    def send():
        start = time.perf_counter()
        for number, report in enumerate(reports):
            time.sleep(max(start + number / _RATE - time.perf_counter(), 0))
            with load.connect(stack.port) as connection:
                load.post_report(connection, *report)
        stack.settle(_KINDS)
        lag.append(time.perf_counter() - start - (len(reports) - 1) / _RATE)

    with stack.profiled("report with load", len(reports)):
        (thread := threading.Thread(target=send)).start()
        chance, to_mail = random.Random(1), []
        for victim in victims:
            if thread.is_alive():
                to_mail.append(alerting.time_to_mail(stack, victim, chance))
        thread.join()
    stored = f"SELECT count(*) FROM load_states WHERE last_sample_at = '{now}' AND problems::text = '{{}}'"
    assert stack.one(stored) >= len(senders)
    figure = f"{lag[0]:.1f} s behind after {len(reports)} reports at {_RATE:.1f} a second"
    yield "Reports with 15 minutes of load of 16 disks, at the rate of 5,000 hosts", "kept up with", figure, lag[0] < 5
    p95 = load.p95(to_mail)
    yield "Cache fault to mail meanwhile, p95", "under 5 s", f"{p95:.1f} s, of {len(to_mail)} faults", p95 < 5


def _copy_back(execute, host, today):
    """Fills the host's tiers up to their full length with copies of its latest whole day, or block of days."""
    for tier in (DETAIL, MINUTES, HOURS, DAYS):
        stride = max(tier.period, DAY)
        first = today - today % stride - stride
        for back in range(stride, int(tier.kept.total_seconds()) + stride, stride):
            earlier = _BLOCK.replace("start", f"start - {back}")
            execute(
                f"INSERT INTO load_blocks (host_id, {_BLOCK}) SELECT host_id, {earlier} "
                f"FROM load_blocks WHERE host_id = {host} AND step = {tier.step} AND start >= {first} "
                f"AND start < {first + stride} AND start - {back} >= {today - tier.kept.total_seconds() - tier.period} "
                "ON CONFLICT DO NOTHING"
            )
    for back in range(DAY, DAYS_KEPT * DAY, DAY):
        execute(
            f"INSERT INTO load_days SELECT host_id, start - {back}, whole, hours FROM load_days "
            f"WHERE host_id = {host} AND start = {today - DAY} ON CONFLICT DO NOTHING"
        )


def _fill(stack):
    """One host reports its load since the start of yesterday. Returns the hosts with the whole history."""
    agent, now = _with_16_disks(stack.agents[0]), _now()
    today, execute = now.replace(hour=0, minute=0), stack.db.execute
    # A few samples of each earlier day, so that the block of days that is copied is full.
    first = datetime.fromtimestamp(DAYS.floor(int(today.timestamp())) - DAYS.period, UTC)
    spans = [(first + timedelta(days=n), timedelta(minutes=2)) for n in range((today - first).days - 1)]
    spans += [(today + timedelta(hours=n), timedelta(hours=4)) for n in range(-24, now.hour + 1, 4)]
    load.post_all(stack.port, [_prepared(agent, since, min(since + length, now)) for since, length in spans])
    stack.settle(_KINDS)
    host = stack.one(f"SELECT id FROM hosts WHERE name = '{agent.machine.name}'")
    _copy_back(execute, host, int(today.timestamp()))
    others = [row[0] for row in execute("SELECT id FROM hosts EXCEPT SELECT host_id FROM load_states ORDER BY 1")]
    whole, rest, ago = others[: _WITH_HISTORY - 1], others[_WITH_HISTORY - 1 :], int(now.timestamp())
    a_day = f"start > {ago - DAY} - CASE step WHEN 0 THEN -{DAY - 2 * DETAIL.period} WHEN 60 THEN 0 ELSE step * 16 END"
    for table, columns, hosts, which in (
        ("load_states", "revision, last_sample_at, problems, problems_at", others, "true"),
        ("load_layouts", "since, seen_until, digest, layout", others, "true"),
        ("load_blocks", _BLOCK, whole, "true"),
        ("load_blocks", _BLOCK, rest, a_day),
    ):
        copies = f"SELECT other, {columns} FROM {table}, unnest(%s::bigint[]) other WHERE host_id = {host} AND {which}"
        execute(f"INSERT INTO {table} (host_id, {columns}) {copies}", [hosts])
    execute("ANALYZE")
    return [host, *whole]


def pages(large, small):
    hosts = {stack: _fill(stack) for stack in (large, small)}
    for period, hours in (("a day", 24), ("a year", 365 * 24)):
        times = {large: [], small: []}
        for number in range(_PAGE_SAMPLES):
            for stack, own in hosts.items():
                host, start = own[number % len(own)], time.perf_counter()
                stack.call("GET", f"/load?host_id={host}&hours={hours}")
                assert len(stack.call("GET", f"/hosts/{host}/load?hours={hours}")["starts"]) > 300
                times[stack].append(time.perf_counter() - start)
        slow, quick = (statistics.median(times[stack]) * 1000 for stack in (large, small))
        what = f"Load page for {period}, median at {len(large.agents):,} hosts against {len(small.agents)}"
        yield what, "at most 2 times", f"{slow / quick:.1f} times: {slow:.0f} against {quick:.0f} ms", slow <= 2 * quick


def _megabytes(site):
    """Three days of reports go the whole way. The older blocks are copies, since each is compressed by itself."""
    agent, token = _with_16_disks(agents(1)[0]), site.do("POST", "/enrolment-tokens", {"name": "bench"})["secret"]
    site.do("POST", "/enrolments", {"hostname": agent.machine.name, "secret": agent.secret}, token=token)
    # These days end a block of days, whose earlier days get a few samples each.
    end = datetime.fromtimestamp(DAYS.floor(int(site.now.timestamp())) + 2 * DAYS.period, UTC)
    spans = [(end - timedelta(days=back), timedelta(minutes=2)) for back in range(DAYS.period // DAY, 3, -1)]
    spans += [(end - back * REPORT_INTERVAL, REPORT_INTERVAL) for back in range(3 * 96, 0, -1)]
    empty = storage.size_in_bytes(site)
    for number, (since, length) in enumerate(spans):
        site.now = since + length
        report = ReportIn.model_validate(_report(agent, since, site.now, site.now))
        store.receive(site.runtime, report, hash_token(agent.secret))
        site.work()
        if number % 12 == 0:
            storage.size_in_bytes(site)
    with site.runtime.transaction() as db:
        _copy_back(lambda statement: db.execute(text(statement)), 1, int(end.timestamp()))
        sizes = db.execute(
            text("SELECT step, count(*), sum(length(data)) FROM load_blocks GROUP BY 1 ORDER BY 1")
        ).all()
    say(f"Steps, blocks and their bytes: {sizes}")
    assert len(site.get(f"/hosts/1/load?hours={396 * 24}")["starts"]) >= 396
    return (storage.size_in_bytes(site) - empty) / 1e6


def stored(folder, postgres):
    for name, url in (("SQLite", None), ("PostgreSQL", postgres.new_database())):
        with closing(Site(data_dir=folder / f"load-{name}", database_url=url)) as site:
            size = _megabytes(site)
        yield f"13 months of load of a host with 16 disks in {name}", "at most 15 MB", f"{size:.1f} MB", size <= 15
