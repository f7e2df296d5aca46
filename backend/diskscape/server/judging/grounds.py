"""What a finding rests on. Only evidence as good as that which opened it may close it, and only a cure resolves it."""

from collections.abc import Iterator

from diskscape.core.evaluate import Judgement
from diskscape.core.model.disagreement import doubted_luns
from diskscape.core.model.gaps import FILE_UNREAD, Gap
from diskscape.core.model.host import Host
from diskscape.core.model.levels import SEVERITY_RANK
from diskscape.core.model.outcome import Basis, Fault, Outcome
from diskscape.core.rules import catalogue
from diskscape.core.rules.support.inputs import RuleInput, once_per_host
from diskscape.server.db.judging import Cause, Finding
from diskscape.server.judging import suspicions
from diskscape.server.judging.inputs import peers_in

OF_GROUP = "volume:"
_LACKING: dict[Basis, str] = {
    "arm": "Azure Resource Manager showed this problem, and has not been read recently enough to show that it is "
    "fixed. Make sure that its sweeps succeed, or import a capture with the output of az vm show",
    "folders": "the folder listing showed this problem, and the latest report has no complete listing",
}
_AGAINST_METADATA = "against-metadata"
_METADATA_IS_BLIND = (
    "az vm show showed this problem while the VM's metadata did not, so the metadata cannot show that it is fixed. "
    "Import a capture with the output of az vm show again, or connect the VM's subscription under Settings"
)
_RUN = "run:"


def compares_hosts(rule: str) -> bool:
    keeps = catalogue()[rule].keeps if rule in catalogue() else None
    return bool(keeps and keeps.shared)


def grounds_of(finding: Finding, fault: Fault, judgement: Judgement) -> list[str]:
    host, earlier = judgement.host, finding.relies_on or ()
    # The metadata may confirm a fault that a sweep showed, but that does not let it cure the fault later.
    found: set[str] = {*fault.relies_on, *(basis for basis in _LACKING if basis in earlier and not host.has(basis))}
    found.update(suspicions.grounds_of(fault, host))
    if fault.source == "arm" and _metadata_contradicts(host, fault):
        found.add(_AGAINST_METADATA)
    if host.may_be_cut:
        found.add(_paste(host))
    if finding.mount and host.guest.fstab.complete:
        found.add("fstab")
    if finding.mount in _with_lost_devices(judgement.inputs):
        found |= {output for output, is_there in (("df", host.space), ("lsblk", not _lsblk_gap(host))) if is_there}
    if fault.run_id:
        found.add(f"{_RUN}{fault.run_id}")
    if compares_hosts(finding.rule):
        found |= {subject + terms for _, subject, terms in terms_of_peers(judgement)}
    return sorted(found)


def terms_of_peers(judgement: Judgement) -> Iterator[tuple[Cause, str, str]]:
    """Under which policy and which rules each of the other hosts was judged."""
    for peer in peers_in(judgement.inputs):
        yield "policy", f"policy:{peer.host_id}:", peer.policy_digest or ""
        yield "upgrade", f"rules:{peer.host_id}:", peer.judged_by


def lost_its_run(finding: Finding, judgement: Judgement) -> bool:
    runs = {int(each.removeprefix(_RUN)) for each in finding.relies_on if each.startswith(_RUN)}
    return bool(runs) and runs.isdisjoint(run.id for run in judgement.inputs.context.benchmarks)


def change_at_a_peer(finding: Finding, judgement: Judgement) -> Cause | None:
    """Why another host may look different although its evidence is the same."""
    for cause, subject, terms in terms_of_peers(judgement):
        if any(each.startswith(subject) and each != subject + terms for each in finding.relies_on):
            return cause
    return None


def held_reason(finding: Finding, outcome: Outcome | None, unseen: Outcome | None, judgement: Judgement) -> str | None:
    """Why the finding must stay as it is, if this judgement cannot be trusted to close or soften it."""
    host = judgement.host
    if judgement.is_off(finding.rule, finding.view["sids"]) or lost_its_run(finding, judgement):
        return None
    if outcome and outcome.fault and SEVERITY_RANK[outcome.fault.severity] >= finding.severity_rank:
        return None
    if host.arm is None and _AGAINST_METADATA in finding.relies_on:
        return _METADATA_IS_BLIND
    if suspicions.is_by_lun(finding):
        return suspicions.doubt(finding, outcome, host) or _lacking_basis(finding, host)
    if outcome and outcome.gap:
        return outcome.gap.reason
    if outcome is None and (doubt := _doubt_that_it_is_gone(finding, unseen, host)):
        return doubt
    if gap := _doubt_that_it_is_whole(finding, host):
        return gap.reason
    if host.may_be_cut and _paste(host) not in finding.relies_on:
        return host.may_be_cut
    return _lacking_basis(finding, host)


def _lacking_basis(finding: Finding, host: Host) -> str | None:
    # With no reading of ARM at all, no sweep has ever seen the VM. So it was a paste, which later metadata outdates.
    needed = (basis for basis in _LACKING if basis in finding.relies_on and (basis != "arm" or host.arm))
    return next((_LACKING[basis] for basis in needed if not host.has(basis)), None)


@once_per_host
def _with_lost_devices(inputs: RuleInput) -> set[str]:
    return {volume.mount for volume in inputs.host.file_systems if volume.lost_devices}


def _doubt_that_it_is_whole(finding: Finding, host: Host) -> Gap | None:
    """Without the outputs that showed it, a volume that has lost a device looks whole."""
    if "df" in finding.relies_on and finding.mount not in host.space and host.space_gap:
        return host.space_gap
    return _lsblk_gap(host) if "lsblk" in finding.relies_on else None


def _lsblk_gap(host: Host) -> Gap | None:
    return host.contents_gap if host.contents_gap and host.contents_gap.code == FILE_UNREAD.code else None


def _paste(host: Host) -> str:
    """What ends a finding that this very paste showed, such as a sweep or a correction, is no missing line."""
    return f"paste:{host.reported_at.isoformat()}"


def _metadata_contradicts(host: Host, fault: Fault) -> bool:
    doubted = doubted_luns(host.vm, host.metadata, ())
    return any(disk.lun in doubted for disk in fault.disks)


def _doubt_that_it_is_gone(finding: Finding, unseen: Outcome | None, host: Host) -> str | None:
    if finding.subject.startswith(OF_GROUP) and (gap := host.groups_gap):
        return gap.reason
    if finding.mount is None:
        return unseen.gap.reason if unseen and unseen.gap else None
    if finding.mount in host.unmounted:
        return "it is in fstab and is not mounted"
    gap = host.removal_gap or (host.guest.fstab.gap if "fstab" in finding.relies_on else None)
    return gap.reason if gap else None
