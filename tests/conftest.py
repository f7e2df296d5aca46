import ipaddress
import os
import sys

import pytest
from hypothesis import settings

from diskscape.demo.run import REGION_VARIABLES
from tests.support.services import Postgres, Redis

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

for name in list(os.environ):
    if name.startswith(("DISKSCAPE_", "AZURE_")) or name in REGION_VARIABLES:
        del os.environ[name]


def _refuse_other_hosts(event, args):
    if event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    elif event == "socket.getaddrinfo":
        host = args[0]
    else:
        return
    try:
        is_local = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        raise RuntimeError(f"a test tried to reach {host}")


sys.addaudithook(_refuse_other_hosts)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis(tmp_path):
    with Redis(tmp_path) as server:
        yield server
