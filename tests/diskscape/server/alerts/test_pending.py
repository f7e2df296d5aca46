import pytest

from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.db.alerts import Alert
from diskscape.server.judging import systems
from tests.diskscape.server.alerts.support import add_recipient, faulty, labels, tell
from tests.diskscape.server.rules_over_time.test_volume_vanished import without
from tests.diskscape.server.test_enrolment import SECRET, enrol
from tests.support.golive import GoLive
from tests.support.judging import DATA, LOG, ase, cached, hana


def test_a_fault_is_mailed_once_with_its_fix_and_its_end_is_a_reply(site, inbox):
    site.report(faulty())
    site.wait(seconds=29)
    assert inbox.mails == []

    site.wait(seconds=1)
    [alert], [finding] = inbox.mails, site.findings("severity=critical")
    assert alert.subject == f"[Critical] PRD on prddb01: {finding['summary']}"
    for body in (alert.text, alert.html):
        for word in (
            LOG,
            "None",
            "ReadWrite",
            "az vm update",
            "lun=6",
            "caching = ",
            f"disks.example.com/findings/{finding['id']}",
        ):
            assert word in body
        assert "resolved" not in body.lower()

    rebooted = faulty()
    rebooted.boot = 1
    tell(site, faulty(), rebooted)
    tell(site, ase())

    [_, cured] = inbox.mails
    assert cured.subject.startswith("[Resolved, was critical] PRD on prddb01") and "resolved" in cured.text
    assert cured.headers["In-Reply-To"] == cured.headers["References"] == alert.id != cured.id


def test_info_findings_and_missing_evidence_send_nothing(site, inbox):
    tell(site, cached(ase("qasdb01", "QAS"), "ReadWrite", 1), faulty())

    site.report(ase(), without=["imds.json"])
    site.wait(seconds=30)

    assert labels(inbox) == ["Critical"] and "QAS" not in inbox.mails[0].text


def test_findings_are_grouped_per_sid(site, inbox):
    tell(site, faulty(luns=(2, 3, 4, 6)), faulty("prddb02"), faulty("qasdb01", "QAS"))

    production, test = inbox.mails
    assert all(word in production.text for word in (LOG, DATA, "prddb01", "prddb02")) and "QAS" not in production.text
    assert test.subject.startswith("[Critical] QAS on qasdb01")


def test_a_fault_is_mailed_again_when_it_gets_worse_or_spreads_and_not_when_it_eases(site, inbox):
    milder = cached(ase(), "ReadOnly", 5, 6)
    for machine in (milder, faulty(), faulty(luns=(5, 6)), milder, faulty(luns=(5, 6))):
        tell(site, machine)

    about_the_log = [mail for mail in inbox.mails if not mail.subject.startswith("[Resolved")]
    assert [mail.subject.partition("]")[0] for mail in about_the_log] == ["[Warning", *["[Critical"] * 3]
    assert "got worse" in about_the_log[1].text and "spread to LUN 5" in about_the_log[2].text


def test_a_fault_that_came_and_went_within_the_grouping_time_is_still_told(site, inbox):
    tell(site, faulty(), ase())

    [mail] = inbox.mails
    assert mail.subject.startswith("[Resolved, was critical] PRD") and "started and ended" in mail.text


def test_a_fault_that_returns_within_the_grouping_time_gets_no_all_clear(site, inbox):
    tell(site, faulty())

    tell(site, ase(), faulty())

    assert labels(inbox) == ["Critical"]


@pytest.mark.parametrize("ends_cured", [True, False])
def test_flapping_is_damped_and_the_last_mail_is_true(site, inbox, ends_cured):
    for _ in range(8):
        tell(site, ase())
        tell(site, faulty())
    assert labels(inbox) == ["Critical", "Resolved, was critical"] * 3 + ["Critical"]
    assert "keeps returning" in inbox.mails[-1].text

    tell(site, ase() if ends_cured else faulty())
    site.wait(hours=1)

    assert labels(inbox)[7:] == (["Resolved, was critical"] if ends_cured else [])


def test_a_finding_that_a_correction_withdraws_is_not_called_resolved(site, inbox):
    host = site.report(faulty())
    site.wait(seconds=30)

    site.do("PUT", f"/hosts/{host}/corrections", {"mount": LOG, "role": "home", "database": "ase"})
    site.wait(seconds=30)

    assert labels(inbox) == ["Critical", "Withdrawn, was critical"]
    assert "resolved" not in (inbox.mails[1].text + inbox.mails[1].html).lower()


def test_those_who_were_told_of_a_fault_hear_of_its_end_although_it_is_waived(site, inbox):
    people = GoLive(site, faulty(luns=(5, 6)))
    site.wait(seconds=30)
    people.waive(finding_id=site.findings("severity=critical")[0]["id"])

    tell(site, ase())

    assert [mail.subject.partition("]")[0] for mail in inbox.mails if "basis@example.com" in mail.to] == [
        "[Critical",
        "[Resolved, was critical",
    ]


def test_a_host_with_no_sid_is_alerted(site, inbox):
    tell(site, cached(hana(sid=None), "ReadWrite", 5))

    assert inbox.subjects[0].startswith("[Critical] hdbdb01 (no SID)")


def test_the_alert_is_written_in_the_finding_s_transaction(site, inbox, monkeypatch):
    monkeypatch.setattr(systems, "summarise", lambda _, ids: [1 / 0 for _ in ids])

    tell(site, faulty())

    assert (site.rows(Alert), site.findings(), inbox.mails) == ([], [], [])


def test_text_from_a_host_stays_text(site, inbox):
    name = "<b>=?utf-8?q?x=0ABcc:_y?=ü"
    add_recipient(site, "team@example.com")

    site.report(faulty(), hostname=name)
    site.wait(seconds=30)

    [mail] = inbox.mails
    assert name.replace("=?", "= ?") in mail.subject and mail.headers["Bcc"] is None
    assert name in mail.text and "&lt;b&gt;=?" in mail.html and name not in mail.html


def test_the_subject_leads_with_the_worst_of_what_has_ended(site, inbox):
    enrol(site, faulty())
    host = site.report(faulty(), token=SECRET)
    site.wait(hours=1)
    site.wait(seconds=30)

    site.do("POST", f"/hosts/{host}/retire", {})
    site.wait(seconds=30)

    assert labels(inbox)[-1] == "Withdrawn, was critical"


def test_a_fault_that_left_with_its_volume_is_not_called_cured(site, inbox):
    tell(site, faulty())
    tell(site, without(faulty(), LOG))
    assert f"resolved only because {LOG} is no longer mounted" in inbox.mails[-1].text

    site.confirm_vanished()
    site.wait(seconds=30)
    assert "removed on purpose" in inbox.mails[-1].text


def test_the_mail_says_why_a_silent_host_is_excused(open_site, inbox, azure):
    site, machine = open_site(**inbox.settings(), **azure.settings(SUBSCRIPTION)), azure.machines[0]
    enrol(site, machine)
    site.report(machine, token=SECRET)
    site.do("PATCH", f"/systems/{site.system('PRD')['id']}", {"environment": "qa"})

    for power_state in ("running", "deallocated"):
        machine.power_state = power_state
        for _ in range(4):
            site.wait(minutes=16)

    assert labels(inbox) == ["Warning", "Withdrawn, was warning"]
    assert "Azure shows the VM as stopped" in inbox.mails[-1].text
