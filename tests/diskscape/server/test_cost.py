import csv
import io
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus

import pytest

from diskscape.demo.machine import SUBSCRIPTION, Disk
from diskscape.demo.terraform import plan_of, resources_of
from diskscape.server.settings import GivenSettings
from tests.support.judging import DATA, ase
from tests.support.prices import answer, items
from tests.support.rule_checks import hana_on_netapp
from tests.support.stores import with_netapp

SIGN_IN = {"azure_subscriptions": SUBSCRIPTION, "azure_managed_identity": True}
TABLE = b"Meter;Price;Currency;Discount\nP30;200,00;EUR;50%\n"


class PriceService(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((unquote_plus(self.path), {name.lower() for name in self.headers}))
        status, body = self.server.second if "page=2" in self.path else (200, answer(items()[:4], self.server.link))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(azure, tmp_path):
    """Two pages, with the certificate of the stand-in for ARM."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "loopback.pem", tmp_path / "loopback.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), PriceService) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url = f"https://127.0.0.1:{server.server_port}/prices"
        server.requests, server.link, server.second = [], f"{server.url}?page=2", (200, answer(items()[4:]))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("settings", "is_read"),
    [
        (SIGN_IN, True),
        (SIGN_IN | {"azure_arm_url": "https://management.azure.com/"}, True),
        (SIGN_IN | {"azure_arm_url": "https://127.0.0.1:8443"}, False),
        (SIGN_IN | {"azure_arm_url": "https://management.azure.com.example.com"}, False),
        (SIGN_IN | {"azure_cloud": "china"}, False),
        (SIGN_IN | {"azure_prices": False}, False),
        (SIGN_IN | {"azure_prices": False, "azure_prices_url": "https://127.0.0.1:1"}, False),
        ({}, False),
    ],
)
def test_the_real_price_service_is_the_default_only_beside_the_real_arm(settings, is_read):
    assert GivenSettings(**settings).prices_url == ("https://prices.azure.com/api/retail/prices" if is_read else None)


def test_prices_are_read_daily_and_a_failure_keeps_the_last_whole_list(open_site, azure, service):
    azure.machines[0].detached.append(Disk("disk", 1024, azure_name="spare"))
    site = open_site(**azure.settings(SUBSCRIPTION), azure_prices_url=service.url, azure_sweep_minutes=1440)
    site.wait(seconds=1)
    site.report(azure.machines[0])
    assert (service.requests, site.get("/cost")["cost"]) == ([], None)

    site.wait(minutes=5)
    site.wait(hours=23)
    (asked, headers), _ = service.requests
    total = site.get("/cost")["cost"]["monthly"]
    assert "armRegionName eq 'westeurope'" in asked and headers.isdisjoint({"authorization", "cookie"})
    assert total > 0 and site.get("/cost/savings")["saving"]["monthly"] == 150

    # The same server under another name, which would answer if the link were followed.
    failures = [(503, ""), (200, answer(items())[:99]), service.link.replace("127.0.0.1", "localhost")]
    for failure, cause in zip(failures, ["status 503", "cut off", "another host"], strict=True):
        setattr(service, "link" if isinstance(failure, str) else "second", failure)
        site.wait(hours=1)
        cost = site.get("/cost")
        assert cause in site.get("/prices")["error"]
        assert cost["cost"]["monthly"] == total
        assert cost["prices"]["origin"].endswith("read on 2026-03-02. The latest attempt to renew them failed.")
    assert len(service.requests) == 7

    service.link, service.second = f"{service.url}?page=2", (200, answer(items()[4:]))
    site.wait(hours=1)
    assert site.get("/prices")["in_force"]["origin"].endswith("read on 2026-03-03.")

    site.do("POST", "/prices", content=TABLE)
    site.wait(days=1)
    cost = site.get("/cost")
    assert (cost["prices"]["currency"], cost["cost"]["monthly"], len(service.requests)) == ("EUR", None, 9)
    site.do("DELETE", "/prices")
    assert site.get("/cost")["cost"]["monthly"] == total


def test_systems_fixes_plans_and_exports_are_priced_and_a_share_counts_once(site):
    machine = ase()
    machine.attach(1, 1024)
    host_id = site.report(machine)
    for node in (1, 2):
        nfs = hana_on_netapp(f"hdbdb0{node}", node=node)
        site.report(nfs, files=with_netapp(nfs))
    [unused] = site.findings("rule=disk-unused")
    assert [each["monthly"] for each in site.get("/cost/savings")["items"]] == [None]
    assert "Meter and Price" in site.call("POST", "/prices", content=b"P30,1").json()["detail"]

    site.do("POST", "/prices", content=answer(items()))
    cost, prd = site.get("/cost"), site.get(f"/systems/{site.system('PRD')['id']}/cost")
    hdb = round(2 * 10 + (1024 + 4 * 4096) * 0.365, 2)
    assert [(it["sid"], it["cost"]["monthly"]) for it in cost["items"]] == [
        ("HDB", hdb),
        ("PRD", prd["cost"]["monthly"]),
    ]
    assert cost["cost"]["monthly"] == pytest.approx(hdb + prd["cost"]["monthly"])
    rows = list(csv.DictReader(io.StringIO(site.call("GET", "/exports/cost.csv").text.lstrip("\ufeff"))))
    assert sum(float(row["Monthly cost"]) for row in rows) == pytest.approx(cost["cost"]["monthly"])
    assert site.get(f"/findings/{unused['id']}/cost")["change"]["difference"] == -150
    assert site.get("/cost/savings")["saving"]["monthly"] == 150
    assert "holds nothing" in site.call("GET", "/exports/savings.csv").text

    plan = plan_of(*resources_of(machine, {"disk9": {"disk_size_gb": 2048}}))
    assert "Storage costs 150.00 USD a month more." in site.do("POST", "/terraform/checks", plan)["markdown"]
    planned = site.get(f"/planner?host_id={host_id}&mount={DATA}&disk=P30&count=2")["cost"]
    volumes = {each["volume"]: each["monthly"] for each in prd["hosts"][0]["volumes"]}
    assert (planned["planned"], planned["present"]) == (300, volumes[DATA])

    site.report(machine, without=["imds.json"])
    assert [each["cost"]["monthly"] for each in (site.get("/cost"), *site.get("/cost")["items"])] == [None, hdb, None]
