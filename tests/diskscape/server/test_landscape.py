import pytest

from tests.support.judging import ase, cached, hana


@pytest.fixture
def filled(site):
    site.report(ase("a_db", "AAA"))
    site.report(cached(ase("b-db", "BBB"), "None", 2, 3, 4))
    site.report(cached(hana(), "ReadWrite", 1))
    site.report(ase("c-db", "CCC"), without=["imds.json"])
    return site


def listed(site, path, key):
    page = site.get(path)
    return [item[key] for item in page["items"]], page["total"]


def test_systems_come_worst_first_paged_and_filtered(filled):
    assert listed(filled, "/systems", "sid") == (["HDB", "BBB", "CCC", "AAA"], 4)
    assert listed(filled, "/systems?limit=2&offset=1", "sid") == (["BBB", "CCC"], 4)
    for query, sids in {
        "sid=aaa": ["AAA"],
        "q=_DB": ["AAA"],
        "q=%25": [],
        "status=unknown": ["CCC"],
        "database=hana": ["HDB"],
        "environment=qa": [],
    }.items():
        assert listed(filled, f"/systems?{query}", "sid") == (sids, len(sids)), query


def test_findings_and_hosts_are_filtered(filled):
    assert listed(filled, "/findings?rule=cache-setting", "host") == (["hdbdb01", "b-db"], 2)
    assert listed(filled, "/findings?severity=warning&q=sapdata", "host") == (["b-db"], 1)
    assert listed(filled, "/hosts?q=hdb", "name") == (["hdbdb01"], 1)
    assert listed(filled, "/hosts?status=ok", "name") == (["a_db"], 1)
    assert listed(filled, "/not-evaluated?limit=1", "host") == (["c-db"], 4)


def test_the_overview_counts_the_whole(filled):
    overview = filled.get("/landscape")

    assert overview["systems"] == {"critical": 1, "warning": 1, "unknown": 1, "ok": 1}
    assert [
        (rule["rule"], rule["critical"], rule["warning"], rule["info"]) for rule in overview["findings_by_rule"]
    ] == [
        ("cache-setting", 1, 1, 0),
        ("vm-limit", 0, 0, 1),
    ]
