"""Judging every host again after a change of policy, against another version with the same hosts and history."""

from functools import cache

from tests.benchmarks import load

_NEW_POLICY = 'format = 1\n[landscape.rules.fstrim-active]\nseverity = "warning"\n'


@cache
def seconds(stack):
    stack.settle()
    start = stack.one("SELECT now()")
    with stack.profiled(f"host judged again by {stack.name}", len(stack.agents)):
        took = load.seconds(lambda: (stack.call("PUT", "/policy", {"text": _NEW_POLICY}), stack.settle()))
    assert stack.one("SELECT min(judged_at) FROM host_states") > start
    return took


def measure(stack, other_seconds):
    what, ours = f"Judging {len(stack.agents):,} hosts again after a change of policy", seconds(stack)
    if other_seconds is None:
        return [(what, "half the time of the version named by --against", f"{ours:.0f} s", None)]
    figure = f"{ours / other_seconds:.0%}: {ours:.0f} against {other_seconds:.0f} s"
    return [(f"{what}, against the other version", "at most 50%", figure, ours <= other_seconds / 2)]
