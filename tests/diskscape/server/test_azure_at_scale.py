"""What a sweep costs, counted in requests and queries."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

from sqlalchemy import event

from diskscape.core.model.azure import AzureVm
from diskscape.demo.azure_stand_in import AzureStandIn
from diskscape.demo.machine import SUBSCRIPTION, Machine
from diskscape.server.azure import facts
from diskscape.server.azure.client import ArmClient
from diskscape.server.azure.sweep import Sweep
from diskscape.server.db.azure import Vm, VmVersion


def test_a_sweep_asks_once_for_each_page_and_once_a_day_for_a_region_s_sizes(open_site, tmp_path):
    with closing(AzureStandIn(tmp_path, [Machine(f"vm{number}") for number in range(25)], page_size=10)) as azure:
        site = open_site(**azure.settings(SUBSCRIPTION))

        def requests_in(**duration):
            azure.requests.clear()
            site.wait(**duration)
            return Counter(urlsplit(request).path.lower().rpartition("/")[2] for request in azure.requests)

        # VMs are listed twice, since only one listing has their settings and only the other their power states.
        pages = {"virtualmachines": 6, "disks": 3, "networkinterfaces": 3, "netappaccounts": 1, "storageaccounts": 1}
        pages["sapvirtualinstances"] = 1
        assert requests_in(seconds=1) == pages | {"skus": 1}
        assert requests_in(minutes=15) == pages
        assert requests_in(days=1) == pages | {"skus": 1}


def test_sweeps_side_by_side_list_a_region_s_sizes_once(open_site, tmp_path):
    subscriptions = [f"{SUBSCRIPTION[:-1]}{letter}" for letter in "abc"]
    with closing(AzureStandIn(tmp_path, [Machine("vm", subscription=each) for each in subscriptions])) as azure:
        runtime = open_site(**azure.settings(*subscriptions)).runtime

        def sweep(subscription):
            with closing(ArmClient(runtime.settings, subscription, lambda: None)) as client:
                return Sweep(runtime, client).subscription()

        with ThreadPoolExecutor() as pool:
            assert [len(seen) for seen in pool.map(sweep, subscriptions)] == [1, 1, 1]
        assert sum("/skus" in request for request in azure.requests) == 1


def test_storing_an_unchanged_sweep_takes_no_statement_for_each_vm(site):
    machines = [Machine(f"vm{number}") for number in range(300)]
    seen = [facts.Observation(AzureVm(resource_id=each.resource_id.lower()), "running") for each in machines]
    statements = []

    def store(observations):
        site.wait(minutes=15)
        statements.clear()
        with site.runtime.transaction() as db:
            facts.store(db, SUBSCRIPTION, observations, site.now, site.runtime.settings, site.now)
        return len(statements)

    @event.listens_for(site.runtime.engine, "before_cursor_execute")
    def count(connection, cursor, statement, parameters, context, many):
        statements.extend([statement] * (len(parameters) if many else 1))

    store(seen)

    assert store(seen[:3]) == store(seen)
    assert {vm.observed_at for vm in site.rows(Vm)} == {site.now}
    assert len(site.rows(VmVersion)) == len(seen)
