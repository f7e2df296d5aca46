from diskscape.demo.azure_stand_in import Fault
from diskscape.demo.machine import SUBSCRIPTION
from tests.diskscape.server.alerts.support import add_recipient, add_window, faulty, labels, tell
from tests.diskscape.server.conftest import OTHER_SUBSCRIPTION
from tests.support.judging import ase, cached


def test_only_those_who_ask_are_reminded_of_criticals_once_a_day(site, inbox):
    add_recipient(site, "duty@example.com", reminder=True)
    tell(site, faulty(), cached(ase("qasdb01", "QAS"), "ReadOnly", 5, 6))
    alert, _ = inbox.mails

    for _ in range(4):
        site.wait(hours=12)
    add_window(site, hours=48)
    site.wait(hours=24)

    first, second = inbox.mails[2:]
    assert first.subject == second.subject == "[Critical] Reminder: 1 finding still open in PRD"
    assert (first.to, first.headers["In-Reply-To"]) == (["duty@example.com"], alert.id)


def test_the_digest_comes_once_a_week_and_does_not_call_old_evidence_ok(site, inbox):
    add_recipient(site, "qas@example.com", sids=["QAS"], digest=True)
    add_recipient(site, "none@example.com", sids=["QAS"])
    tell(site, faulty(), ase("qasdb01", "QAS"))

    for _ in range(8):
        site.wait(days=1)

    everything, own = inbox.mails[1:]
    assert everything.subject.startswith("Weekly digest: 2 systems (1 critical, 1 unknown)")
    assert "CRITICAL: PRD on prddb01" in everything.text
    assert (own.to, own.subject) == (["qas@example.com"], "Weekly digest: 1 system (1 unknown)")


def test_sweeps_that_keep_failing_are_one_alert_and_one_all_clear(open_site, azure, inbox):
    site = open_site(**azure.settings(SUBSCRIPTION, OTHER_SUBSCRIPTION), **inbox.settings())

    def sweep(times, failing):
        azure.faults[:] = [Fault("subscriptions", 403)] if failing else []
        for _ in range(times):
            site.wait(minutes=15)

    site.wait(seconds=1)
    sweep(1, failing=True)
    sweep(1, failing=False)
    sweep(2, failing=True)
    assert inbox.mails == []

    sweep(4, failing=True)
    [alert] = inbox.mails
    assert alert.subject == "[Warning] Diskscape cannot read 2 Azure subscriptions" and "Reader role" in alert.text

    sweep(3, failing=False)
    assert labels(inbox) == ["Warning", "Resolved"] and inbox.mails[1].headers["In-Reply-To"] == alert.id
