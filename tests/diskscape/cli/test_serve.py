import ssl
import subprocess
import sys

import httpx2
import pytest

from diskscape import __version__
from diskscape.demo.certificate import write_certificate
from tests.support.forked import ForkedInstallation
from tests.support.processes import Installation
from tests.support.waiting import free_port, wait_for


@pytest.fixture
def installation(request, tmp_path):
    with getattr(request, "param", Installation)(tmp_path) as installed:
        yield installed


def sign_in(installation, password, **options):
    url = f"{installation.url}/api/v1/session"
    return httpx2.post(url, json={"username": "admin", "password": password}, trust_env=False, **options)


def test_the_first_start_prints_a_password_once_and_the_command_line_resets_it(installation):
    installation.serve()
    first = installation.first_password
    assert sign_in(installation, first).json()["role"] == "admin"

    reset = installation.run("user", "reset-password", "admin").stdout.strip()
    assert [sign_in(installation, password).status_code for password in (first, reset)] == [401, 200]

    installation.processes["serve"].terminate()
    assert installation.processes["serve"].wait(60) == 0
    installation.serve()
    assert "temporary password" not in installation.log("serve")
    assert {path.name for path in installation.folder.iterdir()} == {"data", "serve.log"}


def test_without_sign_in_it_serves_the_shell_the_health_check_and_a_working_agent(installation, tmp_path):
    installation.serve()
    with httpx2.Client(base_url=installation.url, trust_env=False) as client:
        assert all("<script" in client.get(path).text for path in ("/", "/systems/1", "/%2e%2e/__init__.py"))
        assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]
        assert client.get("/healthz").status_code == 200
        (tmp_path / "agent.pyz").write_bytes(client.get("/diskscape-agent.pyz").content)

    assert __version__ in subprocess.check_output(
        [sys.executable, "-IS", tmp_path / "agent.pyz", "--version"], text=True
    )


@pytest.mark.parametrize("installation", [ForkedInstallation], indirect=True)
def test_it_serves_https_with_a_secure_cookie(installation, tmp_path):
    certificate, key = write_certificate(tmp_path)
    installation.serve("--tls-cert", certificate, "--tls-key", key)
    installation.url = installation.url.replace("http:", "https:")

    answer = sign_in(installation, installation.first_password, verify=ssl.create_default_context(cafile=certificate))

    assert {"Secure", "HttpOnly"} <= set(answer.headers["Set-Cookie"].split("; "))


@pytest.mark.parametrize("installation", [ForkedInstallation], indirect=True)
def test_what_cannot_start_says_why(installation):
    installation.serve()
    for args, cause in [
        (["serve", "--port", installation.port], "Try another --port"),
        (["serve", "--port", free_port()], "Another Diskscape server"),
        (["serve", "--tls-cert", __file__, "--tls-key", __file__], "not a PEM certificate"),
        (["worker"], "DISKSCAPE_REDIS_URL"),
        (["user", "reset-password", "nobody"], "no user named"),
    ]:
        done = installation.run(*args)
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr


@pytest.mark.parametrize("installation", [ForkedInstallation], indirect=True)
def test_a_command_that_joins_a_server_says_when_it_created_the_database(installation, tmp_path, redis):
    first, second = (installation.run("token", "create", "--role", "viewer") for _ in range(2))
    assert f"Created a new SQLite database at {tmp_path}/data/diskscape.db" in first.stderr
    assert (first.stdout.startswith("dst_"), len(first.stdout.split()), second.stderr) == (True, 1, "")

    installation.configure(data_dir=tmp_path / "other", redis_url=redis.url)
    installation.start("worker")
    wait_for(lambda: f"Created a new SQLite database at {tmp_path}/other" in installation.log("worker"))


def test_the_demo_holds_its_folder_as_a_server_does(installation, tmp_path, postgres):
    installation.env["TMPDIR"] = str(tmp_path)
    installation.start("demo", "--port", installation.port)
    wait_for(lambda: list(tmp_path.glob("diskscape-demo-*/diskscape.db")))

    installation.configure(data_dir=next(tmp_path.glob("diskscape-demo-*")), database_url=postgres.new_database())
    assert "Another Diskscape server" in installation.run("move-to-postgresql").stderr
