import contextlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import uvicorn

from diskscape.demo.certificate import write_certificate
from diskscape.server.serve import Address, listen
from tests.support.forked import ForkedInstallation
from tests.support.golive import GoLive
from tests.support.judging import ase, cached
from tests.support.processes import Installation
from tests.support.site import Site
from tests.support.waiting import wait_for


@pytest.fixture
def live(tmp_path):
    with contextlib.closing(Site(data_dir=tmp_path / "data")) as site:
        live = GoLive(site, ase())
        for item in live.blocking:
            live.waive(system_id=live.id, item=item)
        yield live


@pytest.fixture
def run(tmp_path):
    return ForkedInstallation(tmp_path).run


def test_verify_tells_an_intact_record_from_an_altered_one(live, run, tmp_path):
    signoff, file = live.signed(), tmp_path / "record.json"
    text = live.site.call("GET", f"/signoffs/{signoff['id']}/record.json").text

    def verified(content):
        file.write_text(content, encoding="utf-16")
        done = run("verify", file)
        return done.returncode, done.stdout.count("DIFFERS")

    assert verified(json.dumps(json.loads(text), sort_keys=True, ensure_ascii=False)) == (0, 0)
    assert signoff["digest"] in run("verify", file).stdout
    as_json = json.loads(run("verify", file, "--format", "json").stdout)
    assert (as_json["intact"], as_json["revoked"], as_json["seal"]) == (True, False, signoff["seal"])
    assert verified(text.replace('"by": "approver"', '"by": "second"')) == (1, 1)
    assert json.loads(run("verify", file, "--format", "json").stdout)["intact"] is False
    assert verified(text.replace('"disk:lun-6:caching": "None"', '"disk:lun-6:caching": "ReadWrite"')) == (1, 2)
    assert verified(text.replace('"by": "approver"', '"by": "second", "by": "approver"')) == (1, 0)
    assert [verified(content)[0] for content in (text[:500], "[]", '{"record": {"format": 2, "bound": 1}}')] == [3] * 3


@pytest.fixture
def url(live):
    with listen(Address("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(live.site.app, log_level="error"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_the_gate_opens_only_for_a_signed_and_unchanged_system(live, run, url):
    def gate(sid="PRD", token=None):
        return run("gate", sid, "--server", url, "--token", token or live.site.token("viewer"))

    assert gate().returncode == 1
    live.signed()
    assert [gate().returncode, gate("XYZ").returncode, gate(token="wrong").returncode] == [0, 3, 3]
    assert f"by approver on {live.site.now:%d %b %Y at %H:%M} UTC, digest " in gate().stdout

    cached(live.machine, "ReadOnly", 8)
    live.report()
    changed = gate()

    assert changed.returncode == 1 and "LUN 8 cache" in changed.stderr


def test_the_gate_gives_its_answer_as_json_with_the_same_exit_code(live, run, url):
    def gate():
        done = run("gate", "PRD", "--server", url, "--token", live.site.token("viewer"), "--format", "json")
        answer = json.loads(done.stdout)
        return done.returncode, answer["state"], len(answer["changes"]) > 0

    assert gate() == (1, "not-signed", False)
    live.signed()
    assert gate() == (0, "signed", False)
    [waiver] = [each for each in live.checklist["waivers"] if each["item"] == "benchmarks"]
    live.do("operator", "POST", f"/waivers/{waiver['id']}/end", {"reason": "No longer agreed"})
    assert gate() == (1, "blocked", False)
    cached(live.machine, "ReadOnly", 8)
    live.report()
    assert gate() == (1, "changed", True)


def test_the_gate_sends_no_token_in_the_clear(run):
    done = run("gate", "PRD", "--server", "ftp://127.0.0.1", "--token", "secret")

    assert done.returncode == 3 and "https://" in done.stderr


@pytest.fixture
def redirector():
    """Sends every request on to another of its own paths, and notes what it was asked, also as a proxy."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(f"{self.command} {self.path}")
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_CONNECT = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_the_gate_follows_no_redirect_and_reaches_loopback_without_a_proxy(tmp_path, monkeypatch, redirector):
    url, asked = redirector
    monkeypatch.setenv("http_proxy", url)
    monkeypatch.setenv("no_proxy", "")

    done = Installation(tmp_path).run("gate", "PRD", "--server", url, "--token", "secret")

    assert (done.returncode, "answered 307" in done.stderr, asked) == (3, True, ["GET /api/v1/systems?sid=PRD"])


def test_the_gate_reaches_other_servers_through_the_proxy(tmp_path, monkeypatch, redirector):
    url, asked = redirector
    monkeypatch.setenv("https_proxy", url)
    monkeypatch.setenv("no_proxy", "")

    done = Installation(tmp_path).run("gate", "PRD", "--server", "https://diskscape.invalid", "--token", "secret")

    assert (done.returncode, asked) == (3, ["CONNECT diskscape.invalid:443"])


def test_the_gate_trusts_a_private_ca_only_when_it_is_named(tmp_path, run):
    certificate, key = write_certificate(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        gate = ("gate", "PRD", "--server", f"https://127.0.0.1:{server.server_port}", "--token", "secret")
        unnamed, named = run(*gate), run(*gate, "--ca-file", certificate)
        server.shutdown()

    assert "CERTIFICATE_VERIFY_FAILED" in unnamed.stderr and "the server answered 501" in named.stderr
