"""The table of findings with 20,000 open findings against 200, turn by turn."""

from contextlib import contextmanager

from tests.benchmarks import load

_SAMPLES, _WARM_UP = 60, 10
_MANY, _FEW = 20_000, 200
# Far below the ids of the year's history.
_FIRST = -(10**9)
_ROWS = "/findings?limit=50"
_GROUPS = "/finding-groups?limit=50"
# As the dashboard asks for them. The copies have no owner in two cases of three.
_VIEWS = {
    "plain": [_ROWS],
    **{f"sorted by {column}": [f"{_ROWS}&sort={column}"] for column in ("rule", "system", "host", "owner", "due")},
    "filtered": [f"{_ROWS}&severity=warning&owner=none&new=true"],
    "grouped by rule, one group open": [f"{_GROUPS}&by=rule", f"{_ROWS}&rule=cache-setting"],
    "grouped by system, one group open": [f"{_GROUPS}&by=system", f"{_ROWS}&system=1"],
    "grouped by owner, one group open": [f"{_GROUPS}&by=owner", f"{_ROWS}&owner=none"],
}
_FILL = [
    """
    INSERT INTO findings (id, host_id, rule, subject, mount, severity, severity_rank, view, relies_on, opened_at,
        changed_at, is_of_volume, first_sid)
    SELECT {first} - n, host.id, (ARRAY['cache-setting', 'disk-type', 'stripe-size', 'read-only'])[1 + mod(n / 7, 4)],
        'copy ' || n, model.mount, (ARRAY['info', 'warning', 'critical'])[1 + rank], rank, view, relies_on, at, at,
        true, sid
    FROM generate_series(1, {count} - (SELECT count(*) FROM findings WHERE closed_at IS NULL)) AS n
    JOIN (SELECT host_id AS id, min(sid) AS sid, row_number() OVER () - 1 AS place
        FROM system_hosts JOIN systems ON systems.id = system_id GROUP BY host_id) AS host
        ON place = mod(n, (SELECT count(DISTINCT host_id) FROM system_hosts)),
    (SELECT * FROM findings ORDER BY severity_rank DESC LIMIT 1) AS model,
    LATERAL (SELECT (ARRAY[2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0])[1 + mod(n, 11)] AS rank,
        now() - mod(n, 13) * interval '1 day' AS at) AS made
    """,
    """INSERT INTO finding_systems (system_id, finding_id)
    SELECT system_id, id FROM findings JOIN system_hosts USING (host_id) WHERE id < {first}""",
    """INSERT INTO finding_owners (finding_id, user_id)
    SELECT id, (SELECT min(id) FROM users) FROM findings WHERE id < {first} AND mod(id, 3) = 0""",
    """INSERT INTO finding_due_dates (finding_id, due_on)
    SELECT finding_id, current_date + mod(finding_id, 40)::int FROM finding_owners WHERE finding_id < {first}""",
]
_TIED = ("finding_systems", "finding_owners", "finding_due_dates")


@contextmanager
def _with_open_findings(stack, count):
    """They are removed again, since the other benchmarks evaluate these hosts."""
    for statement in _FILL:
        stack.db.execute(statement.format(first=_FIRST, count=count))
    stack.db.execute(f"VACUUM ANALYZE findings, {', '.join(_TIED)}")
    yield stack.one("SELECT count(*) FROM findings WHERE closed_at IS NULL")
    for table in _TIED:
        stack.db.execute(f"DELETE FROM {table} WHERE finding_id < {_FIRST}")
    with stack.db.transaction():
        # Nothing refers to them any more, and checking that row by row is slow.
        stack.db.execute("SET LOCAL session_replication_role = replica")
        stack.db.execute(f"DELETE FROM findings WHERE id < {_FIRST}")
    stack.db.execute("VACUUM ANALYZE findings")


def measure(large, small):
    rows = []
    with _with_open_findings(large, _MANY) as many, _with_open_findings(small, _FEW) as few:
        for view, paths in _VIEWS.items():
            with load.connect(large.port) as to_large, load.connect(small.port) as to_small:
                times = {large: [], small: []}
                for _ in range(_WARM_UP + _SAMPLES):
                    for stack, connection in ((large, to_large), (small, to_small)):
                        times[stack].append(sum(_get(connection, path, stack.token) for path in paths))
            slow, quick = (load.p95(times[stack][_WARM_UP:]) * 1000 for stack in (large, small))
            what = f"Findings table, {view}: p95 with {many:,} open findings against {few}"
            figure = f"{slow / quick:.1f} times: {slow:.1f} against {quick:.1f} ms"
            rows.append((what, "at most 2 times", figure, slow <= 2 * quick))
    return rows


def _get(connection, path, token):
    return load.seconds(lambda: load.request(connection, "GET", path, token))
