import pytest

from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.errors import Invalid
from diskscape.server.settings import GivenSettings, load_settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://user:hunter2@db/x"),
        ("DATABASE_URL", "postgresql://user:hunter2@db:port/x"),
        ("REDIS_URL", "hunter2@redis"),
        ("PUBLIC_URL", "disks.example.com"),
        ("AZURE_SUBSCRIPTIONS", "production"),
        ("AZURE_SUBSCRIPTIONS", SUBSCRIPTION),
        ("AZURE_ARM_URL", "http://127.0.0.1:1"),
        ("AZURE_SWEEP_MINUTES", "0"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(f"DISKSCAPE_{name}", value)

    with pytest.raises(Invalid, match=f"DISKSCAPE_{name}") as refusal:
        load_settings()

    assert "hunter2" not in str(refusal.value)


def test_the_demo_s_settings_ignore_the_environment(monkeypatch):
    monkeypatch.setenv("DISKSCAPE_DATABASE_URL", "postgresql://production/diskscape")

    assert GivenSettings().database_url is None
