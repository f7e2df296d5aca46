import contextlib

import pytest

from diskscape.demo.azure_stand_in import AzureStandIn
from diskscape.demo.machine import SUBSCRIPTION
from tests.support.judging import ase
from tests.support.site import Site

OTHER_SUBSCRIPTION = "11111111-0000-4000-8000-00000000000f"


@pytest.fixture(params=["sqlite", "postgresql"])
def open_site(request, tmp_path):
    """Every test of the server can run on both databases."""
    url = request.getfixturevalue(f"migrated_{request.param}")
    with contextlib.ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            contextlib.closing(Site(data_dir=tmp_path, database_url=url, **settings))
        )


@pytest.fixture
def site(open_site):
    return open_site()


@pytest.fixture
def azure(tmp_path):
    """Its first machine is a healthy ASE host."""
    with contextlib.closing(AzureStandIn(tmp_path, [ase()], page_size=4)) as stand_in:
        yield stand_in


@pytest.fixture
def swept(open_site, azure):
    """A site that has swept the stand-in once."""
    site = open_site(**azure.settings(SUBSCRIPTION, OTHER_SUBSCRIPTION))
    site.wait(seconds=1)
    azure.requests.clear()
    return site
