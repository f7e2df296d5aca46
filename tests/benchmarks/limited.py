"""The pages of a user who has one landscape, beside thousands of hosts in another and beside none, turn by turn."""

from contextlib import ExitStack, contextmanager

from tests.benchmarks import load

_SAMPLES, _WARM_UP = 100, 10
# As the dashboard asks for them.
_PAGES = {
    "Landscape": ["/landscape", "/systems?limit=50"],
    "Findings": ["/findings?limit=50"],
    "System": ["/systems/{system}"],
    "Hosts": ["/hosts?limit=50"],
    "History": ["/history?limit=50", "/history/open-findings"],
    "Search": ["/search?q=log"],
    "Alerts": ["/alerts", "/alerts/messages?limit=50"],
    "Go-live": ["/systems/{system}/checklist"],
    "Status": ["/status", "/azure"],
    "Audit log": ["/audit?limit=50"],
}


@contextmanager
def _in_own_landscape(stack, sids):
    """Gives a token for the systems of these SIDs. They move past the API, and back, so that nothing is owed."""
    made = stack.call("POST", "/tokens", {"name": "limited", "role": "approver", "landscapes": ["own"]})
    own, default = (stack.one(f"SELECT id FROM landscapes WHERE key = '{key}'") for key in ("own", "default"))

    def move(landscape_id):
        stack.db.execute("UPDATE systems SET landscape_id = %s WHERE sid = ANY(%s)", [landscape_id, sids])
        names = [agent.machine.name for agent in stack.agents if agent.sid in sids]
        stack.db.execute("UPDATE hosts SET landscape_id = %s WHERE name = ANY(%s)", [landscape_id, names])
        stack.db.execute("ANALYZE hosts, systems")

    move(own)
    # The audit log cannot be changed, so the landscape gets new entries.
    stack.db.execute(
        "INSERT INTO audit_log (at, actor, action, target, host_id, landscape_id, landscape_ids) "
        "SELECT now(), 'bench', 'host.report', name, id, landscape_id, json_build_array(landscape_id) "
        "FROM hosts WHERE landscape_id = %s",
        [own],
    )
    try:
        yield made["secret"]
    finally:
        move(default)


def measure(large, small):
    # Both landscapes start with the same systems.
    sids = sorted({agent.sid for agent in small.agents} - {small.agents[-1].sid})
    with ExitStack() as cleanups:
        tokens = {stack: cleanups.enter_context(_in_own_landscape(stack, sids)) for stack in (large, small)}
        ids = {stack: dict(stack.db.execute("SELECT sid, id FROM systems").fetchall()) for stack in tokens}
        for page, paths in _PAGES.items():
            with load.connect(large.port) as to_large, load.connect(small.port) as to_small:
                times = {large: [], small: []}
                for number in range(_WARM_UP + _SAMPLES):
                    for stack, connection in ((large, to_large), (small, to_small)):
                        wanted = [path.format(system=ids[stack][sids[number % len(sids)]]) for path in paths]
                        times[stack].append(sum(_get(connection, path, tokens[stack]) for path in wanted))
            slow, quick = (load.p95(times[stack][_WARM_UP:]) * 1000 for stack in (large, small))
            what = f"{page} page of a limited user, p95 at {len(large.agents):,} hosts against {len(small.agents)}"
            figure = f"{slow / quick:.1f} times: {slow:.1f} against {quick:.1f} ms"
            yield what, "at most 2 times", figure, slow <= 2 * quick


def _get(connection, path, token):
    return load.seconds(lambda: load.request(connection, "GET", path, token))
