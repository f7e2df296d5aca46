import json
import shutil
import sqlite3
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from redis import Redis as RedisClient

from diskscape.cli.doctor import NAMES
from diskscape.demo.azure_stand_in import Fault
from diskscape.demo.certificate import write_certificate
from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server import dashboard
from diskscape.server.operations.doctor import CHECKS, examine
from diskscape.server.pdf import fonts
from tests.diskscape.server.conftest import OTHER_SUBSCRIPTION
from tests.releases.databases import connected, everything, load_release
from tests.support.forked import ForkedInstallation
from tests.support.inbox import Inbox, server_context
from tests.support.processes import Installation
from tests.support.services import Redis
from tests.support.site import Site
from tests.support.waiting import free_port, wait_for

SECRET = "never-shown-7f3a"


@pytest.fixture
def check(monkeypatch, tmp_path):
    def run(name, **settings):
        with monkeypatch.context() as environment:
            for key, value in {"data_dir": tmp_path / "data", **settings}.items():
                environment.setenv(f"DISKSCAPE_{key.upper()}", str(value))
            [(_, result)] = examine([name])
        assert SECRET not in repr(result) and (result.cure or result.state in ("ok", "off"))
        return f"{result.state}: {result.detail} {result.cure}"

    return run


@contextmanager
def web_server(answer, certificate=None):
    """`answer` takes the server's own address, and returns a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answer(url)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            """It would only clutter a failed test's output."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            server.socket = server_context(certificate).wrap_socket(server.socket, server_side=True)
        url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()


def test_on_a_new_machine_it_makes_every_check_and_creates_nothing(tmp_path):
    done = Installation(tmp_path).run("doctor", "--format", "json")
    states = {each["name"]: each["state"] for each in json.loads(done.stdout)["checks"]}

    assert list(states) == NAMES.split(", ") == ["settings", *CHECKS]
    assert (done.returncode, states["database"], states["worker"], states["azure"]) == (1, "warning", "failed", "off")
    assert (states["dashboard"], states["pdf-font"], list(tmp_path.iterdir())) == ("ok", "ok", [])


def test_the_worker_passes_only_once_both_it_and_beat_run(tmp_path, postgres, redis):
    with ForkedInstallation(tmp_path, database_url=postgres.new_database(), redis_url=redis.url) as site:
        site.start("worker")
        wait_for(lambda: "starting Diskscape" in site.log("worker"))
        done = site.run("doctor", "--only", "worker")
        assert (done.returncode, "diskscape beat" in done.stdout, "Redis" in done.stdout) == (1, True, False)

        site.start("beat")
        wait_for(lambda: site.run("doctor", "--only", "worker").returncode == 0)
        assert site.run("doctor", "--only", "wroker").returncode == 2


def test_a_bad_or_misspelt_setting_is_named(check):
    assert check("worker", redis_url=SECRET).startswith("failed: DISKSCAPE_REDIS_URL")
    assert check("settings", smpt_url=SECRET).startswith("warning: DISKSCAPE_SMPT_URL is not a setting")
    assert check("settings").startswith("ok")


def test_the_data_folder_must_be_a_private_folder_with_room(check, tmp_path, monkeypatch):
    assert "must be a folder" in check("data-folder", data_dir=f"{__file__}/below")
    Site(data_dir=tmp_path / "data").close()
    assert check("data-folder").startswith("ok")
    (tmp_path / "data").chmod(0o755)
    (tmp_path / "data/diskscape.db").chmod(0o644)
    assert check("data-folder").startswith("warning: Other users can read")

    for megabytes, state in ((500, "warning"), (5, "failed")):
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=megabytes << 20: SimpleNamespace(free=free))
        assert check("data-folder").startswith(state) and f"only {megabytes} MiB" in check("data-folder")


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_an_old_database_is_reported_and_not_migrated(check, kind, request, tmp_path):
    database = {"data_dir": tmp_path}
    if kind == "postgresql":
        database["database_url"] = request.getfixturevalue("postgres").new_database()
    load_release("0008", **database)
    before = everything(**database)

    assert "revision 0008" in check("database", **database)
    assert not check("worker", **database).startswith("ok")
    assert everything(**database) == before

    Site(**database).close()
    assert check("database", **database).startswith("ok")


def test_a_database_that_cannot_be_used_fails(check, postgres, tmp_path):
    away = f"postgresql://diskscape:{SECRET}@127.0.0.1:{free_port()}/diskscape"
    assert check("database", database_url=away).startswith("failed") and check("worker", database_url=away).startswith(
        "unknown"
    )

    url = postgres.new_database()
    assert "has no tables yet" in check("database", database_url=url)
    with connected(database_url=url) as db:
        db.exec_driver_sql(f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_read_only = on")
    assert check("database", database_url=url).startswith("failed: PostgreSQL is read-only")

    (tmp_path / "diskscape.db").write_bytes(b"no database" * 1000)
    assert "diskscape restore" in check("database", data_dir=tmp_path)


def test_damage_that_opening_an_sqlite_file_does_not_show_is_found(check, tmp_path):
    Site(data_dir=tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "diskscape.db")) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'reports'")
        [(size,)] = db.execute("PRAGMA page_size")
    with (tmp_path / "diskscape.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)

    said = check("database", data_dir=tmp_path)
    assert said.startswith("failed") and "diskscape restore" in said


def test_the_tables_of_another_application_are_pointed_out(check, postgres):
    with connected(database_url=(url := postgres.new_database())) as db:
        db.exec_driver_sql("CREATE TABLE invoices (number integer)")

    assert "holds 1 table, such as invoices" in check("database", database_url=url)


def test_redis_must_take_a_write_which_expires(check, redis):
    with RedisClient.from_url(redis.url) as client:
        assert check("redis", redis_url=redis.url).startswith("ok")
        assert -1 not in map(client.ttl, client.keys())

        client.config_set("maxmemory", 1)
        assert check("redis", redis_url=redis.url).startswith("failed: Redis refuses writes")


def test_redis_must_answer_and_take_the_password(check, tmp_path):
    with Redis(tmp_path, password="right") as redis:
        assert check("redis", redis_url=redis.url).startswith("ok")
        assert "refused the sign-in" in check("redis", redis_url=redis.url.replace("right", SECRET))
    assert "Start Redis" in check("redis", redis_url=redis.url)


def test_the_mail_server_is_signed_in_to_and_gets_no_mail(check, tmp_path):
    certificate = write_certificate(tmp_path)
    with Inbox("smtp+starttls", certificate, login=("basis", "right")) as inbox:
        right, wrong = (inbox.url.replace("//", f"//basis:{password}@") for password in ("right", SECRET))
        assert check("smtp", smtp_url=right, smtp_ca_file=certificate[0]).startswith("ok")
        assert "refused the user and password" in check("smtp", smtp_url=wrong, smtp_ca_file=certificate[0])
        assert "DISKSCAPE_SMTP_CA_FILE" in check("smtp", smtp_url=right)
    assert inbox.mails == [] and "could not be reached" in check("smtp", smtp_url=right)


def test_azure_is_read_with_the_configured_credential(check, azure):
    assert check("azure", **azure.settings(SUBSCRIPTION)).startswith("ok: Read 1 VM in 1 subscription")
    assert check("azure", **azure.settings(OTHER_SUBSCRIPTION)).startswith("warning: No VM is visible")
    assert "Signing in to Azure failed" in check(
        "azure", **azure.settings(SUBSCRIPTION) | {"azure_client_secret": SECRET}
    )
    azure.faults.append(Fault("/disks", 403))
    assert "refused access (403)" in check("azure", **azure.settings(SUBSCRIPTION))


def test_the_identity_provider_must_be_trusted_and_be_the_issuer(check, tmp_path):
    certificate = write_certificate(tmp_path)
    keys = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
    client = {"oidc_client_id": "diskscape", "oidc_client_secret": SECRET, "oidc_roles": "Basis=admin"}
    client["public_url"] = "http://127.0.0.1:8470"
    with web_server(lambda url: (200, json.dumps(dict.fromkeys(keys, url))), certificate) as url:
        assert "DISKSCAPE_OIDC_CA_FILE" in check("oidc", oidc_issuer=url, **client)
        client["oidc_ca_file"] = certificate[0]
        assert check("oidc", oidc_issuer=url, **client).startswith("ok")
        for other in (f"{url}/other", f"{url}/"):
            verdict = check("oidc", oidc_issuer=other, **client)
            assert verdict.startswith("failed") and f"it calls itself {url}," in verdict
    assert "Connection refused" in check("oidc", oidc_issuer=url, **client)


def test_the_public_address_must_lead_to_diskscape(check, tmp_path):
    for answer, verdict in [((200, '{"status": "ok"}'), "ok"), ((200, "<html>"), "failed"), ((502, ""), "failed")]:
        with web_server(lambda _, answer=answer: answer) as url:
            assert check("public-url", public_url=url).startswith(verdict)
    with web_server(lambda _: (200, '{"status": "ok"}'), write_certificate(tmp_path)) as url:
        assert check("public-url", public_url=url).startswith("warning: The certificate")


def test_missing_files_are_named(check, tmp_path, monkeypatch):
    monkeypatch.setattr(dashboard, "STATIC", tmp_path)
    assert "make setup" in check("dashboard")
    (tmp_path / "index.html").write_text('<script src="/assets/gone.js"></script>')
    assert check("dashboard").startswith("failed: The dashboard lacks assets/gone.js")

    monkeypatch.setattr(fonts, "_cjk_file", lambda: None)
    assert "fonts-wqy-microhei" in check("pdf-font")
