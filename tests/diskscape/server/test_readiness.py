"""The readiness table and a system's plans, from an old agent's report to a silent host."""

import csv
import io

from sqlalchemy import delete, update

from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.db.judging import HostState, Snapshot
from diskscape.server.db.readiness import HostReadiness
from diskscape.server.judging.tasks import owe_judging_after_upgrade
from tests.support.judging import ase

TO_V6 = "mount=/sybase/QAS/sapdata_1&vm_size=Standard_E64ds_v6"


def states(site, query=""):
    rows = site.get(f"/readiness?{query}")["items"]
    return [(row["host"], row["premium_v2"]["state"], row["nvme"]["state"]) for row in rows]


def test_readiness_follows_the_evidence(open_site, azure):
    machine, other = ase(zone="1"), ase("qasdb01", "QAS", zone="1", oracle_linux=True)
    other.lun(3).max_shares = 2
    azure.machines[:] = [machine, other]
    site = open_site(**azure.settings(SUBSCRIPTION))
    site.report(machine, without=["boot.txt"])
    site.report(other)
    site.wait(seconds=1)
    assert states(site) == [("prddb01", "ready", "unknown"), ("qasdb01", "blocked", "blocked")]

    # The upgraded agent's first report is no change of configuration.
    snapshots = len(site.rows(Snapshot))
    site.report(machine)
    assert states(site, "nvme=ready") == states(site, "q=prd") == [("prddb01", "ready", "ready")]
    assert len(site.rows(Snapshot)) == snapshots

    plans = site.get(f"/systems/{site.system('PRD')['id']}/readiness")
    [host] = plans["hosts"]
    assert (plans["premium_v2"], plans["nvme"]) == ("ready", "ready")
    assert "Site Recovery" in " ".join(host["premium_v2"]["to_check"])
    assert site.get(f"/hosts/{host['host_id']}/readiness")["hosts"] == [host]

    planned = site.get(f"/planner?host_id={site.get('/readiness?q=qas')['items'][0]['host_id']}&{TO_V6}")
    assert "initrd" in planned["obstacles"][0]

    lines = list(csv.DictReader(io.StringIO(site.call("GET", "/exports/readiness.csv?q=qas").text)))
    assert [line["Migration"] for line in lines if line["State"] == "Blocked"] == ["Premium SSD v2", "NVMe"]
    assert site.call("GET", "/exports/readiness.xlsx").content.startswith(b"PK")

    with site.runtime.transaction() as db:
        db.execute(delete(HostReadiness))
        db.execute(update(HostState).values(judged_by="an earlier release"))
        owe_judging_after_upgrade(db, site.runtime.now())
    site.wait(seconds=60)
    assert states(site)[0] == ("prddb01", "ready", "ready")

    site.wait(hours=3)
    assert states(site, "nvme=unknown") == [("prddb01", "unknown", "unknown")]
    assert site.get(f"/hosts/{host['host_id']}/readiness")["nvme"] == "unknown"
