"""Reports that are not judged must leave everything as judging them would."""

import contextlib
import gzip
import json
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, text

from diskscape.demo import outputs
from diskscape.server.db.hosts import AgentCredential
from diskscape.server.db.judging import Finding, FindingEvent, HostState, SpaceSample
from diskscape.server.db.owed import Work
from diskscape.server.db.reports import Report
from diskscape.server.reports import routes, unchanged
from tests.support.judging import LOG, ase, cached
from tests.support.site import Site
from tests.support.waiting import wait_for

GIB = 1 << 30


def enrol(site, machine):
    token = site.do("POST", "/enrolment-tokens", {"name": "all"})["secret"]
    secret = f"dsa_{machine.name:x<43}"
    identity = {"dmi_uuid": machine.vm_id, "resource_id": machine.resource_id}
    site.do("POST", "/enrolments", {"hostname": machine.name, "secret": secret, **identity}, token=token)
    return secret


def log_filled(machine, gib):
    figures = f"{int(gib * GIB)} {int((512 - gib) * GIB)} {gib / 5.12:.0f}% {LOG}"
    return {"df.txt": re.sub(rf"\d+ \d+ \d+% {LOG}", figures, outputs.capture(machine)["df.txt"])}


def is_judged(site, machine, secret, **changes):
    site.wait(minutes=15)
    assert site.call("POST", "/reports", site.body(machine, **changes), token=secret).status_code == 201
    was_owed = any(kind == Work.JUDGE_HOST for kind, _ in site.delivered)
    site.work()
    return was_owed


@pytest.fixture
def settled(site):
    machine = ase()
    secret = enrol(site, machine)
    site.report(machine, secret, files=log_filled(machine, 100))
    return machine, secret


def test_an_unchanged_report_is_stored_and_shown_without_being_judged(site, settled):
    machine, secret = settled
    for gib in (100.5, 101):
        assert not is_judged(site, machine, secret, files=log_filled(machine, gib))

    system, evidence = site.system("PRD"), site.get("/hosts/1/evidence")
    assert system["status"] == "ok" and system["oldest_report_at"] == evidence["collected_at"]
    assert str(101 * GIB) in evidence["files"]["df.txt"]
    assert [(each.first_of_day, each.bytes_by_mount[LOG][0] / GIB) for each in site.rows(SpaceSample)] == [
        (True, 100),
        (False, 100.5),
        (False, 101),
    ]
    with site.runtime.reading() as db:
        assert [db.get(Report, number).body is not None for number in (1, 2, 3)] == [True, False, True]


@pytest.mark.parametrize("change", ["cache", "errors", "space", "lost file", "name"])
def test_whatever_could_move_a_verdict_is_judged(site, settled, change):
    machine, secret = settled
    changes = {"files": log_filled(machine, 105 if change == "space" else 100)}
    changes |= {"lost file": {"without": ["imds.json"]}, "name": {"hostname": "renamed"}}.get(change, {})
    machine.lun(6).caching = "ReadWrite" if change == "cache" else "None"
    machine.lun(6).io_errors += change == "errors"

    assert is_judged(site, machine, secret, **changes)


def test_a_steady_host_is_judged_once_a_day_and_is_missed_when_it_falls_silent(site, settled):
    machine, secret = settled
    assert sum(is_judged(site, machine, secret, files=log_filled(machine, 100)) for _ in range(100)) == 1
    assert [each.first_of_day for each in site.rows(SpaceSample)].count(True) == 2

    for _ in range(11):
        site.wait(minutes=4)
    assert not site.findings("rule=host-silent")
    site.wait(minutes=2)
    assert site.findings("rule=host-silent")

    assert is_judged(site, machine, secret, files=log_filled(machine, 100))
    assert not site.findings("rule=host-silent")


def test_a_gzipped_report_is_kept_as_it_came_and_a_repeat_is_recognised(site, settled):
    machine, secret = settled
    body = site.body(machine, files=log_filled(machine, 100))
    sent = {"content": gzip.compress(json.dumps(body).encode()), "headers": {"Content-Encoding": "gzip"}}

    assert [site.call("POST", "/reports", token=secret, **sent).status_code for _ in range(2)] == [201, 200]
    assert site.get("/hosts/1/evidence")["files"] == body["files"]
    assert len(site.rows(SpaceSample)) == 2


def sent_together(site, *reports):
    """Holds the batches' thread until all of them wait, so that they make one batch."""
    batches, all_wait, sent = site.runtime.agent_reports, threading.Event(), []
    batches._thread.submit(all_wait.wait, 120)
    with ThreadPoolExecutor(len(reports)) as pool:
        for body, secret in reports:
            sent.append(pool.submit(site.call, "POST", "/reports", body, token=secret))
            wait_for(lambda: len(batches._waiting) == len(sent))
        all_wait.set()
    return [each.result() for each in sent]


@pytest.fixture
def three_settled(site):
    machines = [ase(f"db{number}", f"P0{number}") for number in range(3)]
    agents = [(machine, enrol(site, machine)) for machine in machines]
    for agent in agents:
        site.report(*agent)
    site.wait(minutes=15)
    return agents


def test_a_batch_gives_each_host_its_own_report_and_leaves_a_changed_one_to_be_judged(site, three_settled):
    cached(three_settled[1][0], "ReadWrite", 6)
    reports = [(site.body(machine), secret) for machine, secret in three_settled]

    unreadable, *answers = sent_together(site, ({"format": 1}, reports[0][1]), *reports)

    assert unreadable.status_code == 422
    assert [(each.json()["host_id"], each.status_code) for each in answers] == [(1, 201), (2, 201), (3, 201)]
    assert [key for kind, key in site.delivered if kind == Work.JUDGE_HOST] == ["2"]
    site.work()
    assert [site.system(f"P0{number}")["status"] for number in range(3)] == ["ok", "critical", "ok"]
    with site.runtime.reading() as db:
        shown = db.scalars(select(Report.uuid).join(HostState).order_by(HostState.host_id)).all()
    assert shown == [body["report_id"] for body, _ in reports]


@pytest.mark.parametrize("extra", ["a repeat", "a second report"])
def test_no_report_of_a_batch_is_lost_to(site, three_settled, extra):
    (first, its_secret), *others = three_settled
    earlier = site.body(first)
    if extra == "a repeat":
        site.do("POST", "/reports", earlier, token=its_secret)
    reports = [(site.body(machine), secret) for machine, secret in (others if extra == "a repeat" else three_settled)]

    sent = sent_together(site, (earlier, its_secret), *reports)

    assert [each.status_code for each in sent] == [200 if extra == "a repeat" else 201] + [201] * len(reports)
    with site.runtime.reading() as db:
        assert {earlier["report_id"], *(body["report_id"] for body, _ in reports)} <= set(
            db.scalars(select(Report.uuid))
        )


def test_every_report_of_a_batch_that_fails_is_refused(site, three_settled, monkeypatch):
    monkeypatch.setattr(unchanged, "_storing", lambda *_: [text("DELETE FROM no_such_table")])
    reports = [(site.body(machine), secret) for machine, secret in three_settled]

    assert [answer.is_server_error for answer in sent_together(site, *reports)] == [True] * 3


def test_a_late_report_does_not_replace_a_newer_one(site, settled):
    machine, secret = settled
    shown = site.get("/hosts/1/evidence")["report_id"]

    site.report(machine, secret, files=log_filled(machine, 100), collected_at="2026-03-01T08:00:00Z")

    assert site.get("/hosts/1/evidence")["report_id"] == shown


def live_through(site, seed):
    """Two nodes of one SID that mostly repeat themselves."""
    chance, machines = random.Random(seed), [ase("prddb01"), ase("prddb02")]
    secrets, used, seen = [enrol(site, each) for each in machines], [480, 100], []
    for _ in range(60):
        site.wait(minutes=15)
        for node, machine in enumerate(machines):
            event = chance.randrange(45)
            if event == 0:
                cached(machine, chance.choice(["None", "ReadWrite"]), 6)
            elif event == 1:
                machine.mounts[LOG].gib += 64
            elif event in (2, 3, 4):
                machine.lun(2).io_errors += 1
            elif event in (5, 6, 7, 8):
                used[node] += 1
            elif event == 9:
                site.wait(minutes=50)
            without = ["imds.json"] if event == 10 else []
            site.report(machine, secrets[node], without=without, files=log_filled(machine, used[node]))
        seen.append((site.system("PRD"), [(each["rule"], each["host"], each["severity"]) for each in site.findings()]))
    rules = {each.id: each.rule for each in site.rows(Finding)}
    return seen, [(rules[each.finding_id], each.kind, each.at) for each in site.rows(FindingEvent)]


@pytest.mark.parametrize("seed", range(3))
def test_skipping_changes_no_finding_and_no_status(tmp_path, monkeypatch, seed):
    take, skipped = unchanged.take, []
    monkeypatch.setattr(unchanged, "take", lambda *given: skipped.append(take(*given)) or skipped[-1])
    with contextlib.closing(Site(data_dir=tmp_path / "quick")) as site:
        quick = live_through(site, seed)
    monkeypatch.setattr(unchanged, "take", lambda _, arrivals: [None] * len(arrivals))
    with contextlib.closing(Site(data_dir=tmp_path / "thorough")) as site:
        assert quick == live_through(site, seed)
    assert sum(map(any, skipped)) > 30


def test_an_agent_that_sends_too_much_is_told_when_to_come_back(site, settled, monkeypatch):
    machine, secret = settled
    monkeypatch.setattr(routes, "MOST_AN_HOUR", 2)
    site.report(machine, secret)

    refused = site.call("POST", "/reports", site.body(machine), token=secret)

    assert refused.status_code == 429
    site.now += timedelta(seconds=int(refused.headers["Retry-After"]))
    assert site.call("POST", "/reports", site.body(machine), token=secret).status_code == 201


@pytest.mark.parametrize("kind", ["unchanged", "repeated", "broken"])
def test_a_credential_that_was_good_is_refused_once_it_is_revoked(site, settled, kind):
    machine, secret = settled
    repeated = site.body(machine, files=log_filled(machine, 100))
    site.do("POST", "/reports", repeated, token=secret)
    with site.runtime.transaction() as db:
        db.get(AgentCredential, 1).revoked_at = site.now

    body = {"unchanged": site.body(machine, files=repeated["files"]), "repeated": repeated, "broken": {}}[kind]

    assert site.call("POST", "/reports", body, token=secret).status_code == 401
