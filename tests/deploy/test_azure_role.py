import contextlib
import inspect
import json
import re
from urllib.parse import urlsplit

from diskscape.demo import arm_bodies
from diskscape.demo.azure_stand_in import AzureStandIn
from diskscape.demo.machine import SUBSCRIPTION, FileShare, NetAppVolume, SapInstance
from diskscape.server.azure.client import ArmClient
from diskscape.server.azure.rights import RIGHTS, SAP_TIERS
from diskscape.server.azure.share_services import SERVICES
from diskscape.server.settings import GivenSettings
from tests.deploy.support import DEPLOY
from tests.support.judging import ase
from tests.support.site import START


def actions_of(request):
    method, address = request.split()
    assert method == "GET"
    provider, *types_and_names = urlsplit(address).path.rpartition("/providers/")[2].split("/")
    kind = "/".join([provider, *types_and_names[::2]])
    yield f"{kind}/read"
    if re.search("instanceView|statusOnly", address):
        yield f"{kind}/instanceView/read"


def test_the_role_allows_exactly_what_the_client_can_ask(tmp_path):
    machine = ase()
    machine.mount_share("/backup", volume := NetAppVolume("backup", 1024))
    machine.mount_share("/usr/sap/trans", share := FileShare("trans", 128))
    arguments = {
        "netapp_pools": [arm_bodies.netapp_account(volume)["id"]],
        "netapp_volumes": [arm_bodies.netapp_pool(volume)["id"]],
        "file_shares": [arm_bodies.storage_account(share)["id"]],
        "sap_instances": [system_id := arm_bodies.sap_system(machine, SapInstance("PRD"))["id"], "database"],
        "activity_log": [START, START, "resourceUri", machine.resource_id],
        "metrics": [machine.resource_id, {"metricnames": "OS Disk Latency", "timespan": f"{START}/{START}"}],
        "sizes": ["westeurope"],
        "vm": [machine.resource_group, machine.name],
        "disk": [machine.resource_group, arm_bodies.disks(machine)[0]["id"].rpartition("/")[2]],
    }
    with contextlib.closing(AzureStandIn(tmp_path, [machine])) as azure:
        settings = GivenSettings(**azure.settings(SUBSCRIPTION))
        with contextlib.closing(ArmClient(settings, SUBSCRIPTION, lambda: None)) as client:
            for name, method in inspect.getmembers(client, inspect.ismethod):
                if not name.startswith("_") and name != "close":
                    method(*arguments.get(name, []))
            for tier in SAP_TIERS:
                client.sap_instances(system_id, tier)
    role = json.loads((DEPLOY / "azure/role.json").read_text())

    asked = {action for request in azure.requests for action in actions_of(request)}
    assert role["Actions"] == sorted(asked.union(*(right.actions for right in RIGHTS.values())))
    assert set(RIGHTS["sap-center"].actions) < asked
    assert {action for service in SERVICES.values() for action in service.actions} < set(role["Actions"])
    assert role["DataActions"] == []
