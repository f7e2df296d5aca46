import pytest

from diskscape.demo.machine import SUBSCRIPTION
from tests.support.golive import GoLive
from tests.support.inbox import Inbox
from tests.support.judging import ase


@pytest.fixture
def inbox():
    with Inbox() as server:
        yield server


@pytest.fixture
def site(open_site, inbox):
    return open_site(**inbox.settings())


@pytest.fixture
def live(site):
    """A healthy system of which Azure has said nothing, with no benchmark."""
    return GoLive(site, ase())


@pytest.fixture
def ready(live):
    live.site.do(
        "PUT", "/policy", {"text": "format = 1\n[vm_sizes.Standard_E64ds_v5]\ncached_iops = 90000\ncached_mbps = 4000"}
    )
    live.site.do("PATCH", f"{live.path}/golive", {"allow_metadata": True})
    live.benchmark()
    return live


@pytest.fixture
def confirmed(open_site, azure):
    site = open_site(**azure.settings(SUBSCRIPTION))
    site.wait(seconds=1)
    return GoLive(site, azure.machines[0])
