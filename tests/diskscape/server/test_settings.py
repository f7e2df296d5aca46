import re
from pathlib import Path

import pytest

from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.errors import Invalid
from diskscape.server.settings import GivenSettings, Settings, load_settings
from diskscape.server.settings.loading import SECRETS, VARIABLES

EXAMPLES = {name.upper(): field.examples[0] for name, field in Settings.model_fields.items()}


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
        ("AZURE_CA_FILE", __file__),
        ("AZURE_VM_API_VERSION", "latest"),
        ("DATA_DIR", f"{__file__}/data"),
        ("REDIS_URL", "redis://:hunter2/x@cache:6379"),
        ("PUBLIC_URL", "https://disks.example.com:port"),
        ("TRUSTED_PROXIES", "proxy.example.com"),
        ("LOG_FORMAT", "xml"),
        ("ALERT_DIGEST", "weekly"),
        ("SESSION_IDLE_MINUTES", "1h"),
        ("OIDC_ISSUER", "http://login.example.com"),
        ("OIDC_ISSUER", "https://login.example.com/common/v2.0"),
        ("OIDC_ISSUER", "https://login.example.com/tenant/v2.0"),
        ("OIDC_CLIENT_SECRET", "hunter2"),
        ("OIDC_ROLES", "Basis"),
        ("OIDC_ROLES", "Basis=root"),
        ("OIDC_ROLES", "Basis=admin,basis=viewer"),
        ("OIDC_SCOPES", "profile"),
    ],
)
def test_a_bad_setting_is_named_with_an_example_and_its_value_is_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(f"DISKSCAPE_{name}", value)

    with pytest.raises(Invalid, match=f"DISKSCAPE_{name}") as refusal:
        load_settings()

    assert "hunter2" not in str(refusal.value)
    assert re.search(r"Example: DISKSCAPE_\w+=\S", str(refusal.value))


def test_every_example_is_a_good_value(monkeypatch):
    usable = {name: example for name, example in EXAMPLES.items() if not name.endswith("CA_FILE")}
    for name, example in usable.items():
        monkeypatch.setenv(f"DISKSCAPE_{name}", example)

    settings = load_settings()

    assert settings.model_fields_set == {name.lower() for name in usable}
    assert settings.oidc_roles == {"diskscape.admin": "admin", "diskscape.emea": "operator:emea"}


def test_all_bad_files_are_named_at_once_and_not_called_unset(monkeypatch, tmp_path):
    monkeypatch.setenv("DISKSCAPE_OIDC_ISSUER", EXAMPLES["OIDC_ISSUER"])
    names = []
    for name in ("DATABASE_URL_FILE", "OIDC_CLIENT_SECRET_FILE", "SMTP_CA_FILE"):
        names.append(f"DISKSCAPE_{name}")
        monkeypatch.setenv(names[-1], str(tmp_path / "absent"))

        with pytest.raises(Invalid) as refusal:
            load_settings()

        named = [line.partition(":")[0] for line in str(refusal.value).splitlines() if not line.startswith(" ")]
        assert sorted(named) == names


def test_every_secret_can_come_from_a_file(monkeypatch, tmp_path):
    for name in (
        "PUBLIC_URL",
        "OIDC_ISSUER",
        "OIDC_CLIENT_ID",
        "OIDC_ROLES",
        "SMTP_OAUTH_TOKEN_URL",
        "SMTP_OAUTH_CLIENT_ID",
    ):
        monkeypatch.setenv(f"DISKSCAPE_{name}", EXAMPLES[name])
    for name in SECRETS:
        (tmp_path / name).write_text(EXAMPLES[name.upper()] + "\r\n", encoding="utf-16")
        monkeypatch.setenv(f"DISKSCAPE_{name.upper()}_FILE", str(tmp_path / name))

    settings = load_settings()

    assert set(SECRETS) == {
        "database_url",
        "redis_url",
        "smtp_url",
        "smtp_oauth_client_secret",
        "azure_client_secret",
        "oidc_client_secret",
    }
    for name in SECRETS:
        assert getattr(settings, name).get_secret_value().replace("+psycopg", "") == EXAMPLES[name.upper()]


@pytest.mark.parametrize("content", [None, b"", b"hunter2\nhunter2", b"\xffhunter2", b"mysql://u:hunter2@db/x"])
def test_a_bad_file_of_a_secret_stops_the_start(monkeypatch, tmp_path, content):
    if content is not None:
        (tmp_path / "hunter2").write_bytes(content)
    monkeypatch.setenv("DISKSCAPE_DATABASE_URL_FILE", str(tmp_path / "hunter2"))

    with pytest.raises(Invalid, match=r"(?s)DISKSCAPE_DATABASE_URL_FILE.*Example") as refusal:
        load_settings()

    assert "hunter2" not in str(refusal.value)


def test_a_secret_given_twice_is_refused(monkeypatch):
    monkeypatch.setenv("DISKSCAPE_REDIS_URL", "redis://one")
    monkeypatch.setenv("DISKSCAPE_REDIS_URL_FILE", __file__)

    with pytest.raises(Invalid, match="Both DISKSCAPE_REDIS_URL and DISKSCAPE_REDIS_URL_FILE"):
        load_settings()


def test_an_unknown_variable_is_warned_of_with_the_near_name(monkeypatch, caplog):
    for name in ("SMPT_URL", "ZZZ", "TOKEN"):
        monkeypatch.setenv(f"DISKSCAPE_{name}", "hunter2")

    load_settings()

    assert caplog.messages == [
        "DISKSCAPE_SMPT_URL is not a setting, and is ignored. Did you mean DISKSCAPE_SMTP_URL?",
        "DISKSCAPE_ZZZ is not a setting, and is ignored.",
    ]


def test_the_demo_s_settings_ignore_the_environment(monkeypatch):
    monkeypatch.setenv("DISKSCAPE_DATABASE_URL", "postgresql://production/diskscape")

    assert GivenSettings().database_url is None


def test_the_docs_list_every_setting_and_no_other():
    page = (Path(__file__).parents[3] / "docs/settings.md").read_text()
    tables = "\n".join(line for line in page.splitlines() if line.startswith("|"))

    assert set(re.findall(r"DISKSCAPE_\w+", tables)) == set(VARIABLES)
