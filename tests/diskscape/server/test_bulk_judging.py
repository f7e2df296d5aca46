import pytest

from diskscape.server.db import owed
from diskscape.server.db.owed import Work
from diskscape.server.worker import jobs
from tests.support.judging import ase, cached

SOFTER = 'format = 1\n[landscape.rules.cache-setting]\nseverity = "warning"\n'


@pytest.fixture
def rejudging(site, monkeypatch):
    monkeypatch.setattr(owed, "BULK_FROM", 3)
    for number in range(4):
        site.report(cached(ase(f"db{number}", f"P0{number}"), "ReadWrite", 6))
    assert site.call("PUT", "/policy", {"text": SOFTER}).is_success
    return site


def progress(site):
    answer = site.call("GET", "/rejudging").json()
    return {key: answer[key] for key in ("left", "total")}


def test_a_change_of_policy_is_one_piece_of_work_that_shows_its_progress(rejudging):
    assert rejudging.delivered == [(Work.JUDGE_MANY, "all")]
    assert progress(rejudging) == {"left": 4, "total": 4}

    rejudging.work()

    assert progress(rejudging) == {"left": 0, "total": 4}
    assert [each["status"] for each in rejudging.get("/systems")["items"]] == ["warning"] * 4


def test_a_new_report_does_not_wait_for_it(rejudging):
    rejudging.delivered.clear()

    rejudging.report(ase("db3", "P03"))

    assert rejudging.status("P03") == "ok" and progress(rejudging)["left"] == 3


def test_it_goes_on_after_a_lost_message_and_past_a_host_that_fails(rejudging, monkeypatch):
    rejudging.delivered.clear()
    with monkeypatch.context() as patched:
        judge = jobs.HANDLERS[Work.JUDGE_HOST]
        patched.setitem(
            jobs.HANDLERS, Work.JUDGE_HOST, lambda runtime, job: judge(runtime, job) if job.key != "1" else 1 / 0
        )
        rejudging.wait(seconds=31)
    assert progress(rejudging)["left"] == 1

    rejudging.wait(seconds=2)

    assert progress(rejudging)["left"] == 0
