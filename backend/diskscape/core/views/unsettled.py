"""What an agent would settle on a host that is known from Azure alone."""

from dataclasses import dataclass

from diskscape.core.evaluate import Judgement
from diskscape.core.model.areas import DATA_AND_LOG
from diskscape.core.model.wording import counted


@dataclass(frozen=True)
class Unsettled:
    suspicions: int = 0
    """Suspected warnings, which a report would confirm or withdraw."""
    disks: int = 0
    """Data disks whose role is unknown, or only guessed."""
    weight: int = 0
    """The higher, the sooner the host deserves an agent. It is 0 where an agent would add nothing, or cannot run."""
    sentence: str = ""


def what_an_agent_would_settle(judgement: Judgement) -> Unsettled:
    host, inputs = judgement.host, judgement.inputs
    if host.has_guest:
        return Unsettled()
    suspicions = sum(bool(it.fault and it.fault.suspected and it.fault.severity != "info") for _, it in judgement)
    disks = sum(len(each.disks) - len(each.confirmed) for each in host.disk_sets)
    parts = [counted(suspicions, "suspected finding")] * bool(suspicions)
    parts += [f"the role of {counted(disks, 'disk')}"] * bool(disks)
    if host.vm.is_windows:
        rest = f" Confirm the roles of its disks to clarify {' and '.join(parts)}." if parts else ""
        return Unsettled(suspicions, disks, 0, f"The agent does not run on Windows.{rest}")
    is_production = any(inputs.policy.environment(sid) == "production" for sid in host.sids or [""])
    has_database = bool(host.installations) or any(each.areas_with(*DATA_AND_LOG) for each in host.disk_sets)
    has_database |= bool(host.sign and host.sign.tier == "database")
    # Each of these outweighs all that follow it.
    ranks = (bool(suspicions), is_production, has_database, min(suspicions, 99), min(disks, 99))
    weight = 1 + sum(rank * factor for rank, factor in zip(ranks, (40_000, 20_000, 10_000, 100, 1), strict=True))
    checks = "striping, file systems and mounts" if has_database else "file systems and mounts"
    settles = f"clarify {' and '.join(parts)}, and " if parts else ""
    return Unsettled(suspicions, disks, weight, f"An agent would {settles}check {checks}.")
