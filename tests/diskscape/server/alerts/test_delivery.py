from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from diskscape.server.alerts import delivery
from diskscape.server.db.owed import Work
from diskscape.server.worker import jobs
from tests.diskscape.server.alerts.support import add_recipient, deliveries, faulty, labels, tell, trouble
from tests.support.judging import ase
from tests.support.waiting import wait_for


def test_mail_outlives_an_outage_in_order_with_back_off_and_a_banner(site, inbox):
    inbox.stop()
    tell(site, faulty())
    for _ in range(8):
        site.wait(seconds=2)
    assert deliveries(site)[0]["attempts"] == 3
    tell(site, ase())
    assert trouble(site)["unsent"] == 2 and "Connection refused" in trouble(site)["reason"]

    inbox.start()
    site.wait(minutes=1)

    assert (labels(inbox), trouble(site)) == (["Critical", "Resolved, was critical"], None)


@pytest.mark.parametrize(("reply", "state"), [("550 No such user", "refused"), ("452 Mailbox full", "waiting")])
def test_one_refused_address_holds_up_no_other(site, inbox, reply, state):
    add_recipient(site, "away@example.com")
    add_recipient(site, "duty@example.com")
    inbox.refusals["away@example.com"] = reply

    tell(site, faulty())
    tell(site, ase())
    assert [mail.to for mail in inbox.mails] == [["basis@example.com", "duty@example.com"]] * 2
    assert [each["state"] for each in deliveries(site)] == ["sent", state, "sent"] * 2
    assert reply in trouble(site)["reason"]

    inbox.refusals.clear()
    site.do("POST", "/alerts/retries", {})
    site.wait(seconds=1)
    assert [(mail.to, mail.id) for mail in inbox.mails[2:]] == [(["away@example.com"], m.id) for m in inbox.mails[:2]]


def test_a_mail_that_is_refused_for_good_blocks_no_later_one_and_shows_until_dismissed(site, inbox):
    inbox.reply = "554 Looks like spam"
    tell(site, faulty())
    inbox.reply = "250 OK"
    tell(site, ase())
    assert labels(inbox) == ["Resolved, was critical"] and "spam" in trouble(site)["reason"]

    site.do("POST", "/alerts/dismissals", {})

    assert ([each["state"] for each in deliveries(site)], trouble(site)) == (["dismissed", "sent"], None)


def test_a_worker_that_dies_between_sending_and_recording_repeats_the_same_message(site, inbox, monkeypatch):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(delivery, "record", die)
        tell(site, faulty())

    site.wait(seconds=45)

    first, repeat = inbox.mails
    assert (repeat.id, repeat.text, deliveries(site)[0]["state"]) == (first.id, first.text, "sent")


def test_a_slow_server_keeps_one_worker_busy_while_another_judges_and_sends_no_copy(site, inbox):
    site.report(faulty())
    inbox.answering.clear()
    with ThreadPoolExecutor(1) as first_worker:
        sending = first_worker.submit(site.wait, seconds=30)
        wait_for(lambda: inbox.mails)

        jobs.run(site.runtime, Work.DELIVER_MESSAGES, "mail")
        site.report(faulty("qasdb01", "QAS"))
        status = site.status("QAS")
        inbox.answering.set()
        sending.result()

    assert (status, len(inbox.mails)) == ("critical", 1)


def test_the_banner_shows_when_no_worker_runs(site):
    site.report(faulty())

    site.now += timedelta(minutes=5)

    assert "worker" in trouble(site)["reason"]


def test_mail_waits_for_an_smtp_server_to_be_set(open_site):
    site = open_site()
    assert site.call("POST", "/alerts/tests", {}).status_code == 409
    add_recipient(site, "duty@example.com")

    site.do("POST", "/alerts/tests", {})

    assert deliveries(site)[0]["state"] == "waiting" and "DISKSCAPE_SMTP_URL" in trouble(site)["reason"]


def test_only_settled_messages_are_forgotten(open_site, inbox):
    site = open_site(**inbox.settings(alert_digest=False))
    site.wait(seconds=1)
    site.do("POST", "/alerts/tests", {})
    inbox.stop()
    site.do("POST", "/alerts/tests", {})

    site.wait(days=91)

    assert [each["state"] for each in deliveries(site)] == ["waiting"]
