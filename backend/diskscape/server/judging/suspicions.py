"""Findings opened from Azure alone. They are keyed by LUN, and pass to the volume that turns out to hold it."""

from collections.abc import Collection, Iterator
from datetime import datetime

from sqlalchemy import update
from sqlalchemy.orm import Session

from diskscape.core.evaluate import Judgement
from diskscape.core.model.host import Host
from diskscape.core.model.outcome import Fault, Outcome, not_applicable
from diskscape.server.db.history import FindingDueDate, FindingNote, FindingOwner
from diskscape.server.db.judging import Finding

_AZURE_ALONE, _USE, _OF_LUN = "azure-alone", "use:", "lun:"


def is_untraced(fault: Fault, host: Host) -> bool:
    """Whether it is a guess about disks of which the report tells nothing."""
    return bool(fault.suspected and _are_untraced(fault.luns, host))


def grounds_of(fault: Fault, host: Host) -> Iterator[str]:
    """That no guest told of its disks, and what each disk was taken to hold."""
    if not host.has_guest or is_untraced(fault, host):
        yield _AZURE_ALONE
        yield from _uses(host).values()


def is_by_lun(finding: Finding) -> bool:
    return _AZURE_ALONE in finding.relies_on and finding.subject.startswith(_OF_LUN)


def has_lost_its_guess(finding: Finding, host: Host) -> bool:
    """Whether the guest, a tag or an operator has changed what is known. If the finding ends now, that is no fix."""
    if not (is_by_lun(finding) or (_AZURE_ALONE in finding.relies_on and finding.view["suspected"])):
        return False
    earlier = {each.split(":")[1]: each for each in finding.relies_on if each.startswith(_USE)}
    is_told = host.has_guest and not _are_untraced(finding.view["luns"], host)
    return is_told or any(earlier.get(lun, use) != use for lun, use in _uses(host).items())


def successor(finding: Finding, judgement: Judgement) -> Outcome | None:
    """What its rule says now of its disks, under whichever subject."""
    host, luns, outcomes = judgement.host, _luns(finding), judgement.outcomes.get(finding.rule, ())
    holders = {volume.key for volume in host.volumes if any(disk.lun in luns for disk in volume.disks)}
    own = [each for each in outcomes if each.subject.key == finding.subject]
    of_holders = [each for each in outcomes if each.subject.volume in holders]
    faults = [each for each in own if each.fault]
    faults += [each for each in of_holders if each.fault and luns.intersection(each.fault.luns or luns)]
    if faults:
        return faults[0]
    others = [*of_holders, *own] if host.has_guest else own or of_holders
    found = min(others, key=lambda each: each.gap is None, default=None)
    if found and found.fault:
        return not_applicable(found.subject, "its problem is on other disks")._replace(gap=found.gap)
    return found


def doubt(finding: Finding, outcome: Outcome | None, host: Host) -> str | None:
    """Why the evidence can neither confirm nor withdraw it."""
    if not host.has_guest and has_lost_its_guess(finding, host):
        return None
    if gap := (outcome and outcome.gap) or host.azure_gap:
        return gap.reason
    if outcome and outcome.result == "passed" and not has_lost_its_guess(finding, host):
        return None
    placed = {disk for volume in host.volumes for disk in volume.disks}
    for disk in (each for each in host.disks if each.lun in _luns(finding) and each not in placed):
        is_traced = disk.device and not any(each.kind == "unmapped" for each in host.disks)
        if not is_traced or host.mounts_gap or host.may_be_cut:
            return f"the latest report does not show what {disk.label} holds"
    return None


def merge(db: Session, finding: Finding, heir: Finding, now: datetime) -> None:
    """Gives its owner, due date and comments to the finding of the volume that holds the disks of both."""
    if (owner := db.get(FindingOwner, finding.id)) and not db.get(FindingOwner, heir.id):
        db.add(FindingOwner(finding_id=heir.id, user_id=owner.user_id))
    if due := db.get(FindingDueDate, finding.id):
        earliest = min(due.due_on, (db.get(FindingDueDate, heir.id) or due).due_on)
        db.merge(FindingDueDate(finding_id=heir.id, due_on=earliest))
    db.execute(update(FindingNote).filter_by(finding_id=finding.id).values(finding_id=heir.id))
    text = f"Its disks belong to the same volume as those of finding {heir.id}, which continues it."
    db.add(FindingNote(finding_id=finding.id, kind="comment", at=now, made_by="Diskscape", text=text))


def _luns(finding: Finding) -> set[int]:
    return set(finding.view["luns"]) or {int(finding.subject.removeprefix(_OF_LUN))}


def _are_untraced(luns: Collection[int], host: Host) -> bool:
    return bool(luns) and set(luns) <= {disk.lun for each in host.untraced for disk in each.disks}


def _uses(host: Host) -> dict[str, str]:
    return {
        str(disk.lun): f"{_USE}{disk.lun}:{each.use}:{each.database}:{sorted({area.role for area in each.areas})}"
        for each in (*host.disk_sets, *host.untraced)
        for disk in each.disks
    }
