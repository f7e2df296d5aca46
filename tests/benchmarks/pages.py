"""The requests behind the main pages, in a large landscape against a small one, turn by turn."""

from tests.benchmarks import load

_SAMPLES, _WARM_UP = 300, 20
# As the dashboard asks for them.
_PAGES = {
    "Landscape": ["/landscape", "/systems?limit=50"],
    "Findings": ["/findings?limit=50"],
    "Readiness": ["/readiness?limit=50"],
    "System": ["/systems/{id}"],
}


def measure(large, small):
    # Both landscapes start with the same systems.
    sids = sorted({agent.sid for agent in small.agents} - {small.agents[-1].sid})
    ids = {stack: dict(stack.db.execute("SELECT sid, id FROM systems").fetchall()) for stack in (large, small)}
    rows = []
    for page, paths in _PAGES.items():
        with load.connect(large.port) as to_large, load.connect(small.port) as to_small:
            times = {large: [], small: []}
            for number in range(_WARM_UP + _SAMPLES):
                for stack, connection in ((large, to_large), (small, to_small)):
                    wanted = [path.format(id=ids[stack][sids[number % len(sids)]]) for path in paths]
                    times[stack].append(sum(_get(connection, path, stack.token) for path in wanted))
        slow, quick = (load.p95(times[stack][_WARM_UP:]) * 1000 for stack in (large, small))
        what = f"{page} page, p95 at {len(large.agents):,} hosts against {len(small.agents)}"
        rows.append(
            (what, "at most 2 times", f"{slow / quick:.1f} times: {slow:.1f} against {quick:.1f} ms", slow <= 2 * quick)
        )
    return rows


def _get(connection, path, token):
    return load.seconds(lambda: load.request(connection, "GET", path, token))
