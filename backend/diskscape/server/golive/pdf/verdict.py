"""The first page: the verdict, what qualifies it, and the system that it is about."""

from collections.abc import Iterator
from typing import Literal

from reportlab.lib.colors import white
from reportlab.platypus import Flowable, Table

from diskscape.core.model.wording import counted
from diskscape.core.rules import catalogue
from diskscape.server.golive.pdf import wording
from diskscape.server.golive.pdf.items import against
from diskscape.server.golive.pdf.wording import date_and_time, done, granted
from diskscape.server.golive.schemas import Checklist, HostFacts, Record, RevocationOut
from diskscape.server.golive.states import BLOCKING
from diskscape.server.pdf.blocks import BARE
from diskscape.server.pdf.fonts import BOLD
from diskscape.server.pdf.pages import WIDTH
from diskscape.server.pdf.text import AMBER, BODY, GREEN, RED, STRONG, Style, Text, fact

RecordState = Literal["draft", "signed", "revoked"]


def verdict(record: Record, state: RecordState, revocation: RevocationOut | None) -> Iterator[Flowable]:
    checklist = record.checklist
    yield Text(f"Go-live of {checklist.system.sid}: disk checklist", Style(BOLD, 20))
    yield _banner(checklist, state)
    if revocation:
        yield fact("Revoked", done(revocation.revoked_at, revocation.revoked_by), STRONG)
        yield fact("Because", revocation.reason, STRONG)
    for label, signature in (("Signed", record.signed), ("Submitted", record.submitted)):
        if signature:
            yield fact(label, done(signature.at, signature.by), BODY if revocation else STRONG)
    for number, item in enumerate(item for item in checklist.items if item.state in BLOCKING):
        yield fact("" if number else "Blocked by", f"{item.title}: {against(item)}", STRONG)
    yield from _qualifications(checklist)
    yield from _system(checklist)


def _banner(checklist: Checklist, state: RecordState) -> Table:
    waivers = len(granted(checklist))
    with_waivers = f", with {counted(waivers, 'waiver')}" if waivers else ""
    if state == "revoked":
        colour, title, meaning = (
            RED,
            "Revoked",
            "This sign-off is no longer valid. This document shows what was signed.",
        )
    elif state == "signed":
        colour, title = GREEN, f"Signed{with_waivers}"
        meaning = "Two people signed the system as it is shown here. A later change or revocation shows in Diskscape."
    elif checklist.ready:
        colour, title = AMBER, f"Draft: ready but not signed{with_waivers}"
        meaning = "Nothing blocks it, but nobody has signed this checklist. This is not an approval."
    else:
        colour, title, meaning = RED, "Draft: not ready", "It cannot be signed until what blocks it is fixed or waived."
    is_solid = colour is RED
    ink = white if is_solid else colour
    style = [
        *BARE,
        *((f"{side}PADDING", (0, 0), (-1, -1), 9) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
        ("BOX", (0, 0), (-1, -1), 2, colour),
        *[("BACKGROUND", (0, 0), (-1, -1), colour)] * is_solid,
    ]
    cell = [Text(title, Style(BOLD, 17, ink)), Text(meaning, BODY.coloured(ink))]
    return Table([[cell]], [WIDTH], style=style, spaceBefore=8, spaceAfter=8)


def _qualifications(checklist: Checklist) -> Iterator[Flowable]:
    waivers = granted(checklist)
    text = "None granted."
    if waivers:
        first = date_and_time(min(waiver.expires_at for waiver in waivers))
        text = f"{len(waivers)} granted. {'The first' if len(waivers) > 1 else 'It'} expires {first}."
    if awaiting := len(checklist.waivers) - len(waivers):
        text += f" {awaiting} asked for and not decided."
    yield fact("Waivers", text, STRONG if waivers else BODY)
    if checklist.metadata_allowed:
        text = "An administrator allowed the VM's metadata to be used instead of Azure."
        names = ", ".join(host.name for host in checklist.hosts if _speaks_for_itself(host))
        used = f" It was used for {names}: Azure Resource Manager has not confirmed those settings."
        yield fact("Source", text + (used if names else " No host relies on that."), STRONG if names else BODY)
    declared = [
        f"{volume.key} on {host.name}"
        for host in checklist.hosts
        for volume in (host.topology.all_volumes if host.topology else [])
        if volume.declared
    ]
    if declared:
        text = f"An operator declared the storage of {counted(len(declared), 'volume')}, which Diskscape cannot check"
        yield fact("Declared", f"{text}: {', '.join(declared)}.", STRONG)
    if off := wording.rules_off(checklist):
        titles = (rule.title if (rule := catalogue().get(each)) else each for each in off)
        yield fact("Not checked", f"The policy turns off {counted(len(off), 'rule')}: {'; '.join(titles)}.", STRONG)


def _speaks_for_itself(host: HostFacts) -> bool:
    vm = host.topology and host.topology.vm
    return bool(vm and (vm.source != "arm" or not host.arm_observed_at))


def _system(checklist: Checklist) -> Iterator[Flowable]:
    system = checklist.system
    yield fact("System", ": ".join(filter(None, [system.sid, system.description])), before=10)
    if system.database_sid:
        yield fact("Database", f"{system.database_sid}, whose hosts are included")
    yield fact("Environment", f"{wording.environment(system)}, in the landscape {system.landscape}")
    yield fact("Hosts", ", ".join(host.name for host in checklist.hosts) or "None has reported.")
    yield fact("Go-live planned", str(checklist.planned_on or "No date is set."))
    yield fact("Evidence as of", date_and_time(checklist.as_of))
