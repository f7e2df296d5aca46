import gc
import os
import re
import shutil
import sys
import zlib
from collections import defaultdict

import pytest
from argon2 import PasswordHasher, profiles
from hypothesis import settings

import tests.support.loopback  # noqa: F401
from diskscape.demo.run import REGION_VARIABLES
from diskscape.server.accounts import secrets
from tests.support.services import MEMORY_FOLDER, Postgres, Redis
from tests.support.site import Site

# Browser tests stay together, since they share a demo.
_LONGEST = (
    "tests/faults/test_outages.py",
    "tests/diskscape/server/test_upgrade_landscape.py",
    "tests/browser/",
    "tests/deploy/test_package.py",
    "tests/hostile/",
    "tests/histories/",
    "tests/diskscape/server/test_unchanged_reports.py",
    "tests/diskscape/server/test_permissions.py",
    "tests/deploy/",
)
_SHORTEST = "tests/diskscape/core/"
_LONG_FILE = 4
_ABOUT_DATABASES = (
    "test_database.py",
    "test_owed_work.py",
    "test_reports.py",
    "test_search.py",
    "test_query_counts.py",
)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

for name in list(os.environ):
    if name.startswith(("DISKSCAPE_", "AZURE_")) or name in REGION_VARIABLES:
        del os.environ[name]

# SQLite waits for the disk at every commit.
if MEMORY_FOLDER:
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY_FOLDER)

# Or else each run, and each program that a test starts, would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

gc.set_threshold(50_000)


def _turn(item):
    file = item.nodeid.partition("::")[0]
    place = next((place for place, start in enumerate(_LONGEST) if file.startswith(start)), None)
    # The rest is mixed, so that files that mostly wait run beside files that compute.
    return (0, place) if place is not None else (1 + file.startswith(_SHORTEST), zlib.crc32(file.encode()))


def pytest_addoption(parser):
    parser.addoption(
        "--databases-take-turns",
        action="store_true",
        help="In a long file of server tests, run each test on SQLite or on PostgreSQL, by turns, and not on both.",
    )


def _second_runs(items):
    """The tests of a file share most of their statements, so each statement still meets both databases."""
    files = defaultdict(lambda: defaultdict(list))
    for item in items:
        if "open_site" in item.fixturenames:
            files[item.path.name][re.sub("sqlite|postgresql", "", item.name)].append(item)
    for name, cases in files.items():
        if len(cases) >= _LONG_FILE and name not in _ABOUT_DATABASES:
            yield from (runs[turn % 2] for turn, runs in enumerate(cases.values()) if len(runs) == 2)


def pytest_collection_modifyitems(config, items):
    """The long files go first, so that no worker is left alone with one at the end."""
    if config.getoption("--databases-take-turns"):
        left_out = set(_second_runs(items))
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
    items.sort(key=_turn)


def pytest_collection_finish():
    # What is loaded by now stays, so the collector need not walk through it again and again.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def cheap_password_hashes():
    """Only in this process. The servers that tests start hash at full cost."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis(tmp_path):
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    Site(data_dir=(folder := tmp_path_factory.mktemp("template"))).close()
    return folder


@pytest.fixture(scope="session")
def postgresql_template(postgres, tmp_path_factory):
    Site(data_dir=tmp_path_factory.mktemp("template"), database_url=(url := postgres.new_database())).close()
    return url


@pytest.fixture
def migrated_sqlite(sqlite_template, tmp_path):
    """Puts a database with empty tables into `tmp_path`. It has no URL."""
    shutil.copytree(sqlite_template, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def migrated_postgresql(postgres, postgresql_template):
    """The URL of a database with empty tables."""
    yield (url := postgres.new_database(copy_of=postgresql_template))
    postgres.drop_database(url)
