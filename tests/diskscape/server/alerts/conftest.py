import pytest

from tests.support.inbox import Inbox


@pytest.fixture
def inbox():
    with Inbox() as server:
        yield server


@pytest.fixture
def site(open_site, inbox):
    return open_site(**inbox.settings(public_url="https://disks.example.com"))
