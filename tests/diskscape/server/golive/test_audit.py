import csv
import io
import json


def actions(site, query=""):
    return [each["action"] for each in site.get(f"/audit?{query}")["items"]]


def test_every_step_is_on_record_with_who_and_what(ready):
    site = ready.site
    item = site.do("POST", "/checklist-items", {"title": "Restore tested"})["id"]
    ready.waive(system_id=ready.id, item=f"manual-{item}")
    ready.do("operator", "PUT", f"{ready.path}/ticks/{item}", {"comment": "Übung 100%"})
    ready.signed()

    [grant] = site.get("/audit?action=waiver.grant")["items"]

    steps = ["waiver.request", "waiver.grant", "checklist.tick", "waiver.end", "signoff.submit", "signoff.sign"]
    assert actions(site)[:6] == steps[::-1]
    assert (grant["actor"][:8], grant["before"]["state"], grant["after"]["state"]) == (
        "approver",
        "requested",
        "granted",
    )
    assert actions(site, "q=Übung 100%25") == ["checklist.tick"]
    assert actions(site, "since=2026-03-03T00:00:00Z") == []


def test_the_export_follows_the_search(ready):
    text = ready.site.call("GET", "/exports/audit.csv?action=policy").content.decode("utf-8-sig")

    [row] = csv.DictReader(io.StringIO(text))

    assert (row["Action"], json.loads(row["Before"])) == ("policy.save", {"text": "format = 1\n"})
