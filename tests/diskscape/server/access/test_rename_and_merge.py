"""Renaming and merging landscapes."""

from diskscape.server.db.hosts import Host
from tests.diskscape.server.access.test_limited_people import faulty, names, token_for
from tests.support.golive import GoLive

POLICY = """format = 1
# Until the next downtime of QAS
[systems."Default/QAS".rules.cache-setting]
enabled = false
[systems."apac/AP1".rules.cache-setting]
enabled = false
[vm_sizes.Standard_E64ds_v5]
cached_iops = 90000
cached_mbps = 4000
"""


def id_of(site, name):
    return next(each["id"] for each in site.get("/landscapes")["items"] if each["name"] == name)


def test_a_rename_and_a_merge_keep_the_policy_access_and_signoffs(swept, azure):
    site = swept
    site.do("PUT", "/policy", {"text": POLICY})
    own, apac = token_for(site, "default"), token_for(site, "apac")
    live = GoLive(site, azure.machines[0])
    site.report(faulty("qasdb01", "QAS"))
    site.report(faulty("devdb01", "DEV"))
    live.benchmark()
    signoff, findings = live.signed(), site.findings()
    record = site.call("GET", f"/signoffs/{signoff['id']}/record.json", token=own).text
    assert "Default/QAS" in record and "AP1" not in record
    assert "QAS" not in site.call("GET", "/policy", token=apac).text

    def assert_unharmed(name):
        assert live.checklist["digest"] == signoff["digest"] and site.get(f"{live.path}/gate")["open"]
        assert site.system("PRD")["landscape"] == name and site.do("GET", "/me", token=own)["landscapes"] == [name]
        assert site.system("QAS")["rules_off"] == ["cache-setting"]
        assert {each["id"] for each in findings} <= {each["id"] for each in site.findings()}

    for name in ("emea", "default", "EMEA"):
        site.do("PATCH", f"/landscapes/{id_of(site, site.system('PRD')['landscape'])}", {"name": name})
        assert_unharmed(name)
    assert site.get("/policy")["text"] == POLICY.replace("Default/", "EMEA/")
    assert site.do("PUT", "/policy", {"text": POLICY})["version"] == 1
    assert site.get("/systems?landscape=default")["total"] == 3
    site.report(faulty("sbxdb01", "SBX"), token=token_for(site, "default"))
    assert names(site, "/landscapes", site.token("admin")) == ["apac", "EMEA"]
    assert [site.call("POST", "/landscapes", {"name": name}).status_code for name in ("Default", "APAC")] == [409, 409]

    site.report(faulty("apdevdb01", "DEV"), token=apac)
    path, into = f"/landscapes/{id_of(site, 'EMEA')}/merge", {"into_id": id_of(site, "apac")}
    early = site.get(f"{path}?into_id={into['into_id']}")
    site.do("POST", "/users", {"username": "late", "role": "viewer", "landscapes": ["apac"]})
    assert site.call("POST", path, into | {"digest": early["digest"]}).status_code == 409
    preview = site.get(f"{path}?into_id={into['into_id']}")
    assert preview["moved_sids"] == ["PRD", "QAS", "SBX"] and [each["sid"] for each in preview["joined"]] == ["DEV"]
    assert {"kind": "user", "name": "late", "gains": "EMEA"} in preview["gains"] and len(preview["gains"]) == 4
    assert names(site, "/hosts", apac) == ["apdevdb01"]

    site.do("POST", path, into | {"digest": preview["digest"]})
    assert_unharmed("apac")
    assert site.system("DEV")["host_names"] == ["apdevdb01", "devdb01"]
    assert {host.landscape for host in site.rows(Host)} == {"apac"}
    assert site.get("/landscapes")["items"][0]["former_names"] == ["default", "EMEA"]
    assert "signoff.sign" in names(site, "/audit", apac, "action")
