import contextlib
import inspect
import json
import re
from urllib.parse import urlsplit

from diskscape.demo import arm_bodies
from diskscape.demo.azure_stand_in import AzureStandIn
from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.azure.client import ArmClient
from diskscape.server.settings import GivenSettings
from tests.deploy.support import DEPLOY
from tests.support.judging import ase


def actions_of(request):
    method, address = request.split()
    assert method == "GET"
    kind = re.search(r"/providers/([^/]+/[^/]+)", urlsplit(address).path)[1]
    yield f"{kind}/read"
    if re.search("instanceView|statusOnly", address):
        yield f"{kind}/instanceView/read"


def test_the_role_allows_exactly_what_the_client_can_ask(tmp_path):
    machine = ase()
    arguments = {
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
    role = json.loads((DEPLOY / "azure/role.json").read_text())

    assert role["Actions"] == sorted({action for request in azure.requests for action in actions_of(request)})
    assert role["DataActions"] == []
