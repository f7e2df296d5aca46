from tests.diskscape.server.load.support import minutes, send


def test_a_finding_on_load_and_its_waiver_move_neither_the_digest_nor_the_gate(ready):
    site, digest = ready.site, ready.signed()["digest"]
    site.now += minutes(8)
    held = (site.now - minutes(7), site.now)

    send(site, ready.machine, *held, held)
    [finding] = site.findings("rule=io-throttled")
    assert (ready.checklist["digest"], site.get(f"{ready.path}/gate")["open"]) == (digest, True)

    ready.waive(finding_id=finding["id"])
    assert (ready.checklist["digest"], site.get(f"{ready.path}/gate")["open"]) == (digest, True)


def test_what_an_upgraded_agent_adds_for_readiness_moves_neither_the_digest_nor_the_history(ready):
    site, digest = ready.site, ready.signed()["digest"]

    other = ready.edited("boot.txt", "cfg 240", "cfg 30")
    for changes in ({"without": ["boot.txt"], "errors": {}}, {"files": other}, {}):
        ready.report(**changes)
        assert (ready.checklist["digest"], site.get(f"{ready.path}/gate")["open"]) == (digest, True)

    assert site.get(f"/hosts/{ready.host}/snapshots")["total"] == 1
