"""Hostile names and tags from Azure stay text in the estate's mails, sheets, Markdown and monthly report."""

import csv
import io
import re
from contextlib import closing

import pypdfium2

from diskscape.demo.layouts import with_named_disks
from diskscape.demo.machine import SUBSCRIPTION, Disk
from diskscape.demo.terraform import plan_of, resources_of
from tests.diskscape.server.alerts.support import add_recipient
from tests.hostile.hosts import CONTROLS, PAYLOADS, HostileAzure, _with_slots_filled
from tests.hostile.test_text import Html, texts
from tests.support.inbox import Inbox
from tests.support.judging import ase, cached


def hostile_vm(number):
    slot, sid = f"slot{number}_zq", f"H{number:02}"
    machine = with_named_disks(ase(f"{slot}vm", sid, tags={"SID": sid, f"{slot}tag": f"{slot}tag"}))
    machine.detached.append(Disk("disk", 1024, azure_name=f"{slot}disk"))
    return cached(machine, "ReadWrite", 6)


def test_names_from_azure_stay_text(open_site, tmp_path):
    machines = [hostile_vm(number) for number in (0, 3, 4)]
    machines.append(ase("placed", "PLA", tags={"SID": "PLA", "Landscape": "slot4_zq", "Environment": "slot0_zq"}))
    with closing(HostileAzure(tmp_path, machines)) as azure, Inbox() as inbox:
        site = open_site(**azure.settings(SUBSCRIPTION), **inbox.settings())
        site.wait(seconds=1)
        recipient = add_recipient(site, "manager@example.com", monthly_report=True)
        site.do("POST", "/landscapes/1/monthly-report/mails", {"recipient_id": recipient})
        for _ in range(2):
            site.wait(minutes=1)

    assert len(inbox.mails) >= 2
    for mail in inbox.mails:
        assert "bcc" not in mail.headers and not mail.headers.defects and not CONTROLS.search(mail.subject)
        assert not Html(mail.html).names & {"img", "script", "font", "onerror"}
    assert any(PAYLOADS["markup"] in Html(mail.html).text for mail in inbox.mails)

    for path in ("/coverage", "/coverage/unattached-disks", "/readiness", "/cost/savings", "/systems"):
        assert not CONTROLS.search("".join(texts(site.get(path)))), path

    for sheet in ("cost", "savings", "readiness"):
        table = site.call("GET", f"/exports/{sheet}.csv").content.decode("utf-8-sig")
        assert PAYLOADS["formula"].partition(";")[0] in table and not CONTROLS.search(table.replace("\r\n", ""))
        for delimiter in ",;":
            rows = csv.reader(io.StringIO(table), delimiter=delimiter)
            assert not any(cell.lstrip().startswith(("=", "+", "@")) for row in rows for cell in row)

    document = site.call("GET", "/landscapes/1/monthly-report.pdf?month=2026-03").content
    with closing(pypdfium2.PdfDocument(document)) as pdf:
        text = re.sub(r"\s", "", "".join(page.get_textpage().get_text_range() for page in pdf))
    assert PAYLOADS["markup"].replace(" ", "") in text and not CONTROLS.search(text)

    plan = _with_slots_filled(plan_of(*resources_of(machines[0], {"disk5": None})))
    markdown = site.do("POST", "/terraform/checks", plan)["markdown"]
    assert r"\<img" in markdown and not re.search(r"(?<!\\)<", markdown)
