"""What a judgement hands on to the next."""

from diskscape.core.judge import Judgement
from diskscape.core.past import Memory
from diskscape.core.rules.support.recall import cluster_mounts, error_counts, has_moved, seen_replicas, seen_volumes
from diskscape.core.rules.support.silence import excuse


def remember(judgement: Judgement) -> Memory:
    host = judgement.host
    if (past := host.past) is None:
        return Memory()
    memory = past.memory
    filling = (
        outcome.subject.mount
        for outcome in judgement.outcomes["capacity"]
        if outcome.fault or (outcome.result == "not-evaluated" and outcome.subject.mount in memory.filling)
    )
    return Memory(
        error_counts=error_counts(host, memory),
        volumes={
            mount: volume
            for mount, volume in seen_volumes(host, memory).items()
            if not volume.confirmed_gone and not has_moved(mount, volume, past)
        },
        cluster_mounts=cluster_mounts(host, memory),
        replicas=seen_replicas(host, memory),
        filling=tuple(filter(None, filling)),
        excused_at=host.now if excuse(host, past) else memory.excused_at,
    )
