import io
import json
import zipfile
from datetime import timedelta

import pytest

from diskscape.demo.benchmarks import MadeUpRun, bench_files
from diskscape.server.benchmarks.runs import of_volume
from diskscape.server.db.audit import AuditEntry
from diskscape.server.db.judging import Snapshot
from diskscape.server.db.reports import Report
from tests.diskscape.server.test_imports import upload
from tests.support.judging import DATA, LOG, ase, cached

SIZE = "Standard_E32s_v3"
AT_LIMIT, SHORT = (MadeUpRun("iops", "randread", 8, iops, depth=256) for iops in (15_000, 6000))


def benchmark(site, machine, *runs):
    body = site.body(machine, agent_version="1")
    return body | {"files": body["files"] | bench_files(DATA, runs, site.now)}


def listed(site, *keys):
    return [tuple(run[key] for key in keys) for run in site.get("/benchmarks")["items"]]


def is_current(site, host):
    with site.runtime.reading() as db:
        return any(run.is_valid for run in of_volume(db, host, DATA))


def test_a_report_yields_its_runs_once_and_no_snapshot(site):
    host = site.report(ase(size=SIZE))
    assert not is_current(site, host)
    body = benchmark(site, ase(size=SIZE), AT_LIMIT, AT_LIMIT)

    for again in (body, body, site.body(ase(size=SIZE)) | {"files": body["files"]}, site.body(ase(size=SIZE))):
        site.do("POST", "/reports", again)

    assert listed(site, "verdict", "standing") == [("at-limit", "valid")] * 2
    assert (len(site.rows(Snapshot)), is_current(site, host)) == (1, True)
    assert sum(row.keep for row in site.rows(Report)) == 1
    assert site.get("/benchmarks/1")["output"] == AT_LIMIT.output


def test_a_late_report_is_explained_against_its_own_layout(site):
    spooled = benchmark(site, ase(size="Standard_E8s_v3"), MadeUpRun("scan", "read", 128, 1000))
    site.wait(hours=1)
    host = site.report(ase(size=SIZE))

    site.do("POST", "/reports", spooled)

    run = site.get("/benchmarks/1")
    assert (run["explanation"]["limits"], run["standing"]) == (["vm-cached-throughput"], "outdated")
    assert (len(site.rows(Snapshot)), is_current(site, host)) == (1, False)


def test_an_old_archive_is_imported_once_and_changes_nothing(site):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for name, text in benchmark(site, cached(ase(size=SIZE), "None", 2, 3, 4), AT_LIMIT)["files"].items():
            packed.writestr(f"result/{name}", text)
    site.wait(days=3)
    site.report(ase(size=SIZE))

    for _ in range(2):
        site.do("POST", "/imports", {"files": [upload("result.zip", archive.getvalue())]})

    assert listed(site, "layout", "standing") == [(f"3 x P30, cache None, {SIZE}", "outdated")]
    assert (len(site.rows(Snapshot)), site.findings("rule=cache-setting")) == (1, [])


def test_a_run_right_after_a_change_is_not_outdated_by_the_sweep_that_sees_it(swept, azure):
    [machine] = azure.machines
    host = swept.report(machine)
    swept.now += timedelta(minutes=2)

    swept.do("POST", "/reports", benchmark(swept, cached(machine, "None", 2, 3, 4), AT_LIMIT))
    swept.wait(hours=1)

    assert ("cache None" in listed(swept, "layout")[0][0], is_current(swept, host)) == (True, True)

    cached(machine, "ReadOnly", 2, 3, 4)
    swept.wait(hours=1)
    assert not is_current(swept, host)


def test_a_finding_outlives_its_run_until_a_new_one_cures_it(site):
    host = site.do("POST", "/reports", benchmark(site, ase(size=SIZE), SHORT))["host_id"]
    for machine in (ase(size="Standard_E64s_v3"), ase(size=SIZE)):
        site.report(machine)
        assert (len(site.findings("rule=benchmark-short")), is_current(site, host)) == (1, False)

    site.do("POST", "/reports", benchmark(site, ase(size=SIZE), AT_LIMIT))

    assert (site.findings("rule=benchmark-short"), is_current(site, host)) == ([], True)


def test_a_damaged_benchmark_costs_neither_its_report_nor_its_other_runs(site):
    body = benchmark(site, ase(size=SIZE), AT_LIMIT, AT_LIMIT, AT_LIMIT)
    index = json.loads(body["files"]["bench.json"])
    index["runs"][1]["exit_status"] = 137
    body["files"] |= {"fio/01-iops.txt": "\0\ud800", "bench.json": json.dumps(index)}

    site.do("POST", "/reports", content=json.dumps(body))
    host = site.report(ase(size=SIZE), files={"bench.json": "{"})

    assert listed(site, "standing") == [("valid",), ("failed",), ("failed",)]
    shown = site.get(f"/hosts/{host}")
    assert (shown["status"] != "unknown", shown["problems"]["bench.json"].startswith("is unreadable")) == (True, True)


def test_an_upload_is_judged_and_its_removal_is_audited(site):
    text = f"mount -o password=hunter2\n{SHORT.output}"
    body = {"host_id": site.report(ase(size=SIZE)), "mount": DATA, "text": text}

    [run] = site.do("POST", "/benchmarks", body, role="operator")
    assert len(site.findings("rule=benchmark-short")) == 1
    assert "hunter2" not in site.get(f"/benchmarks/{run['id']}")["output"]
    assert site.call("POST", "/benchmarks", body).status_code == 409

    site.do("DELETE", f"/benchmarks/{run['id']}", role="operator")
    assert (site.findings("rule=benchmark-short"), listed(site, "id")) == ([], [])
    assert [entry.action for entry in site.rows(AuditEntry)][-2:] == ["benchmark.add", "benchmark.remove"]
    assert site.do("POST", "/benchmarks", body | {"mount": LOG})[0]["id"] != run["id"]


def test_an_upload_that_names_another_volume_needs_a_confirmation_which_is_audited(site):
    body = {"host_id": site.report(ase(size=SIZE)), "mount": DATA, "text": AT_LIMIT.output, "job": f"directory={LOG}"}

    refused = site.call("POST", "/benchmarks", body)
    assert (refused.status_code, LOG in refused.json()["detail"], listed(site, "id")) == (422, True, [])
    # The dashboard offers the confirmation when this field is named.
    assert refused.json()["detail"].startswith("is_of_this_volume: ")

    site.do("POST", "/benchmarks", body | {"is_of_this_volume": True})
    assert LOG in site.rows(AuditEntry)[-1].after["although"]


def test_an_upload_from_before_a_change_is_outdated(site):
    host = site.report(ase(size="Standard_E8s_v3"))
    text = AT_LIMIT.output.replace("pid=4711", f"pid=4711: {site.now + timedelta(days=1):%a %b %d %H:%M:%S %Y}")
    site.wait(days=5)
    site.report(ase(size=SIZE))

    [run] = site.do("POST", "/benchmarks", {"host_id": host, "mount": DATA, "text": text})

    assert (run["layout"].endswith("E8s_v3"), run["standing"]) == (True, "outdated")


def test_an_upload_from_before_the_first_report_is_explained_and_never_counts(site):
    host = site.report(ase(size=SIZE))
    body = {"host_id": host, "mount": DATA, "text": SHORT.output, "ran_at": (site.now - timedelta(days=1)).isoformat()}

    [run] = site.do("POST", "/benchmarks", body)

    assert (run["verdict"], run["standing"], "first report" in run["outdated"]) == ("below-limits", "outdated", True)
    assert (site.findings("rule=benchmark-short"), is_current(site, host)) == ([], False)


def test_a_viewer_has_a_paste_explained_and_nothing_is_stored(site):
    known = {"volume": {"host_id": site.report(ase(size=SIZE)), "mount": DATA}}

    for basis in (known, {"described": {"disks": "2xP40"}}):
        [run] = site.do("POST", "/benchmarks/explanation", {"text": AT_LIMIT.output, **basis}, role="viewer")
        assert run["explanation"]["limits"] == ["disk-iops"]
    assert listed(site, "id") == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text": "hello"}, "neither fio's output nor dd's"),
        ({"mount": "/nowhere"}, "no volume at /nowhere"),
        ({"ran_at": "2099-01-01T00:00:00Z"}, "future"),
    ],
)
def test_a_bad_upload_names_the_cause(site, change, cause):
    body = {"host_id": site.report(ase()), "mount": DATA, "text": SHORT.output} | change

    answer = site.call("POST", "/benchmarks", body)

    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)
