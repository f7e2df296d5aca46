from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from diskscape.core.performance.load.wording import period, told
from diskscape.server.alerts.notification import in_utc
from diskscape.server.alerts.zones import convert, zones_of
from diskscape.server.db.audit import AuditEntry
from tests.diskscape.server.alerts.support import add_recipient, faulty, tell
from tests.support.site import START

HOUR = timedelta(hours=1)


def test_each_address_gets_an_alert_in_its_own_zone(site, inbox):
    tokyo = add_recipient(site, "Tokyo@example.com", time_zone="Asia/Tokyo")
    site.do("PUT", f"/alerts/recipients/{tokyo}", {"kind": "mail", "name": "Tokyo@example.com", "digest": True})
    add_recipient(site, "plain@example.com")
    add_recipient(site, "berlin@example.com")
    user = {"username": "b", "role": "viewer", "email": "Berlin@example.com", "time_zone": "Europe/Berlin"}
    site.do("POST", "/users", user)
    [created] = (entry for entry in site.rows(AuditEntry) if (entry.action, entry.target) == ("user.create", "b"))
    assert created.after["time_zone"] == "Europe/Berlin"
    tell(site, faulty())

    mails = {address: mail for mail in inbox.mails for address in mail.to}
    for name, time, zone in (("Tokyo", "17:00 JST", "Asia/Tokyo"), ("berlin", "09:00 CET", "Europe/Berlin")):
        mail = mails[f"{name}@example.com"]
        assert [(time in it, zone in it, "UTC" in it) for it in (mail.text, mail.html)] == [(True, True, False)] * 2
    assert "08:00 UTC" in mails["plain@example.com"].text
    for wrong in ("Mars/Olympus", "../etc", "Europe", ""):
        body = {"kind": "mail", "name": "x@example.com", "time_zone": wrong}
        assert site.call("POST", "/alerts/recipients", body).status_code == 422


def test_users_choose_their_own_zone(site):
    made = site.do("POST", "/users", {"username": "b", "role": "viewer", "email": "b@example.com"})
    browser, password = site.browser(), made["temporary_password"]
    browser.post("/session", json={"username": "b", "password": password})
    browser.put("/me/password", json={"current_password": password, "new_password": "a long enough password"})
    assert browser.put("/me/time-zone", json={"time_zone": "Asia/Dubai"}).status_code == 204
    with site.runtime.reading() as db:
        assert zones_of(db, ["b@example.com"]) == {"b@example.com": browser.get("/me").json()["time_zone"]}


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        (f"until {in_utc(START + 24 * 120 * HOUR)}.", "Europe/Berlin", "until Tue 30 Jun 2026, 10:00 CEST."),
        ("none since 2026-03-01 23:30 UTC", "Asia/Dubai", "none since Mon 02 Mar 2026, 03:30 UTC+04"),
        (
            told(START - 10 * HOUR, START - 7 * HOUR, "The log"),
            "Asia/Tokyo",
            "From 07:00 to 10:00 JST on 2 March, the log",
        ),
        (period(START, START + HOUR / 60), "Asia/Kolkata", "from 13:30:00 to 13:31:00 IST on 2 March"),
        ("from 23:00 to 23:30 UTC on 31 December", "Europe/Berlin", "from 00:00 to 00:30 CET on 1 January"),
        ("2026-13-45 99:00 UTC, from 01:00 to 02:00 UTC on 40 May", "Asia/Tokyo", None),
    ],
)
def test_times_in_sentences_are_converted(text, zone, expected):
    assert convert(text, ZoneInfo(zone), START) == (expected or text)
