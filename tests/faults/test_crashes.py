from datetime import UTC, datetime

from diskscape.demo import outputs
from tests.support.judging import ase, cached
from tests.support.processes import Installation
from tests.support.waiting import wait_for


def faulty_report(number):
    return outputs.report(cached(ase(f"db{number}", f"P{number:02}"), "ReadWrite", 6), datetime.now(UTC))


def critical_systems(api):
    return api.get("/systems?status=critical").json()["total"]


def test_accepted_reports_survive_a_kill(tmp_path):
    with Installation(tmp_path) as installation:
        api = installation.client()
        installation.serve()
        reports = [faulty_report(number) for number in range(12)]
        assert {api.post("/reports", json=report).status_code for report in reports} == {201}

        installation.kill("serve")
        installation.serve()

        wait_for(lambda: critical_systems(api) == len(reports))
        assert api.post("/reports", json=reports[-1]).status_code == 200


def test_a_report_accepted_while_redis_is_away_is_judged_once_it_is_back(tmp_path, postgres, redis):
    with Installation(tmp_path, database_url=postgres.new_database(), redis_url=redis.url) as installation:
        api = installation.client()
        installation.start("worker")
        installation.start("beat")
        installation.serve()
        api.post("/reports", json=faulty_report(0))
        wait_for(lambda: critical_systems(api) == 1)

        redis.stop()
        assert api.post("/reports", json=faulty_report(1)).status_code == 201
        wait_for(lambda: "stays owed" in installation.log("serve"))
        redis.start()

        wait_for(lambda: critical_systems(api) == 2, 120)
