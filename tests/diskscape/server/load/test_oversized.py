from datetime import timedelta

from diskscape.demo import arm_bodies
from diskscape.demo.machine import SUBSCRIPTION
from diskscape.demo.made_up_load import as_load
from diskscape.server.load import storing
from tests.diskscape.server.load.support import CALM, minutes, send
from tests.support.judging import LOG


def test_little_load_on_a_raised_tier_is_a_finding_with_its_saving(open_site, azure, monkeypatch):
    machine, managed_disk = azure.machines[0], arm_bodies.managed_disk

    def with_a_faster_log(machine, disk):
        body = managed_disk(machine, disk)
        if disk.lun in (5, 6):
            body["properties"] |= {"tier": "P40", "diskIOPSReadWrite": 7500, "diskMBpsReadWrite": 250}
        return body

    monkeypatch.setattr(arm_bodies, "managed_disk", with_a_faster_log)
    site = open_site(**azure.settings(SUBSCRIPTION))
    site.wait(seconds=1)
    site.do("PUT", "/policy", {"text": "format = 1\n[landscape.rules.oversized]\ndays = 2"})
    site.do("POST", "/prices", content=b"Meter;Price (EUR)\nP15;40\nP40;250")
    host = send(site, machine, site.now - minutes(1), site.now)

    def findings_after(days):
        end = int((site.now - timedelta(hours=1)).timestamp()) // 3600 * 3600
        hours = ((start, 3600) for start in range(end - days * 86400, end, 3600))
        storing.store_load(site.runtime, host, as_load(machine, hours, lambda _: CALM), "sampler")
        site.report(machine)
        return [(each["mount"], each["severity"]) for each in site.findings("rule=oversized")]

    assert findings_after(1) == []
    assert findings_after(2) == [(LOG, "info")]
    assert site.get("/cost/savings")["saving"]["monthly"] == 420
