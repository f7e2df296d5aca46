"""Hostile text from hosts arrives everywhere, and is only text there."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
from contextlib import closing
from html.parser import HTMLParser
from urllib.parse import urlencode

import openpyxl
import pypdfium2
import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.db.judging import HostState
from tests.browser.support import choose_password, sign_in
from tests.faults.stack import installed
from tests.hostile.hosts import CONTROLS, MARKER, PAYLOADS, HostileAzure, HostileHost
from tests.support.inbox import Hook


@pytest.fixture(scope="module")
def site(tmp_path_factory, postgres):
    """On PostgreSQL, which refuses more kinds of text than SQLite does."""
    folder, hosts = tmp_path_factory.mktemp("hostile"), [HostileHost(kind) for kind in PAYLOADS]
    with (
        closing(HostileAzure(folder, [host.machine for host in hosts])) as azure,
        Hook() as hook,
        installed(folder, database_url=postgres.new_database(), **azure.settings(SUBSCRIPTION)) as site,
    ):
        site.serve()
        site.api, site.hosts, site.hook = site.client(), hosts, hook
        for kind in ("json", "teams"):
            site.api.post("/alerts/recipients", json={"kind": kind, "name": kind, "url": hook.url}).raise_for_status()
        for host in hosts:
            host.id = post_report(site, host.report()).raise_for_status().json()["host_id"]
        site.settle()
        for host in hosts:
            [host.system] = get(site, f"/systems?sid={host.sid}")["items"]
            host.findings = get(site, f"/findings?sid={host.sid}")["items"]
            [host.finding] = [e for e in host.findings if e["rule"] == "cache-setting" and "zqmount" in e["mount"]]
        yield site


@pytest.fixture(params=PAYLOADS)
def host(request, site):
    return next(each for each in site.hosts if each.kind == request.param)


def post_report(site, body):
    # As ASCII, in which even a lone surrogate can travel.
    return site.api.post("/reports", content=json.dumps(body), headers={"Content-Type": "application/json"})


def get(site, path):
    return site.api.get(path).raise_for_status().json()


def texts(document):
    if isinstance(document, dict):
        document = [*document, *document.values()]
    if isinstance(document, list):
        return [text for item in document for text in texts(item)]
    return [document] if isinstance(document, str) else []


def missing(host, text, fields):
    return [field for field in fields.split() if not host.shows(field, text)]


def test_it_is_stored_and_judged(site, host):
    page = get(site, f"/hosts/{host.id}")
    evidence = get(site, f"/hosts/{host.id}/evidence")

    assert missing(host, "\n".join(texts(page)), "host vm group mount vg lv file nfs error failed") == []
    assert missing(host, evidence["agent_version"] + " ".join(evidence["files"]), "version name") == []
    assert all(f"zq{field}" in " ".join(evidence["files"].values()) for field in ("text", "tag", "os", "option"))
    assert host.finding["severity"] == "critical"
    assert site.query(select(HostState.error).where(HostState.host_id == host.id)) == [None]
    assert "Traceback" not in site.log("serve") and not CONTROLS.search(site.log("serve"))


@pytest.mark.parametrize("field", ["hostname", "agent_version", "files", "errors"])
def test_a_name_with_control_characters_is_refused(site, field):
    name = PAYLOADS["control"] + "name"
    answer = post_report(site, site.hosts[0].report() | {field: {name: "text"} if field[-1] == "s" else name})

    assert answer.status_code == 422
    assert answer.json()["detail"].startswith(field) and not CONTROLS.search(answer.json()["detail"])


def test_a_search_for_it_finds_only_its_own_host(site, host):
    words = host.finding["host"]

    assert [each["id"] for each in get(site, f"/hosts?{urlencode({'q': words})}")["items"]] == [host.id]


def test_pages_show_it_and_run_none_of_it(site, page):
    page.goto(site.url)
    sign_in(page, site.first_password)
    choose_password(page, site.first_password, "a password of my own")
    markup = site.hosts[0]
    [run] = get(site, f"/benchmarks?host_id={markup.id}")["items"]
    volume = urlencode({"host": markup.id, "mount": run["mount"]})
    pages = [
        *((path, site.hosts, "host") for path in ("/hosts", "/findings", "/history", "/benchmarks", "/alerts")),
        *((f"/hosts/{host.id}", [host], "host mount vg lv vm nfs") for host in site.hosts),
        *((f"/hosts/{host.id}?tab=evidence", [host], "version name error failed") for host in site.hosts),
        (f"/systems/{markup.system['id']}", [markup], "host mount"),
        (f"/systems/{markup.system['id']}/golive", [markup], "host mount"),
        (f"/findings/{markup.finding['id']}", [markup], "host mount"),
        (f"/benchmarks/volume?{volume}", [markup], "host mount"),
        (f"/benchmarks/{run['id']}", [markup], "host mount"),
        (f"/benchmarks/{run['id']}/evidence", [markup], "host mount bench"),
    ]
    for path, hosts, fields in pages:
        page.goto(site.url + path)
        body = page.locator("body")
        for host in hosts:
            for field in fields.split():
                expect(body, path).to_contain_text(f"{'' if host.kind == 'control' else host.payload}zq{field}")
        assert not CONTROLS.search(body.text_content()), path
        # The content security policy would stop a script, so the elements themselves must not be there.
        for frame in page.frames:
            assert frame.locator("img[src=x], font, body script").count() == 0, path
        assert page.evaluate(f"window.{MARKER}") is None, path


class Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.names |= {tag, *dict(attrs)}

    def handle_data(self, data):
        self.text += data


def test_mail_carries_it_in_no_header_and_no_element_of_its_own(site, host):
    mail = next(mail for mail in site.inbox.mails if mail.subject.startswith(f"[Critical] {host.sid}"))
    html = Html(mail.html.replace("\r\n", "\n"))

    assert mail.to == ["basis@example.com"] and "bcc" not in mail.headers and not mail.headers.defects
    # An encoded word is broken up, so that it is not decoded.
    assert host.shows("host", mail.subject.replace("= ?", "=?"))
    assert missing(host, mail.text.replace("\r\n", "\n"), "host mount") == missing(host, html.text, "host mount") == []
    assert not html.names & {"img", "script", "font", "onerror"}


def test_webhooks_carry_it_as_plain_values(site, host):
    theirs = [body for body in site.hook.bodies if f"[Critical] {host.sid}" in json.dumps(body)]
    plain, card = (next(body for body in theirs if key in body) for key in ("findings", "attachments"))

    assert missing(host, "\n".join(texts(plain)), "host mount") == []
    # Teams reads Markdown in a TextBlock or a FactSet, and expands {{...}} everywhere.
    shown = "\n".join(texts(card))
    assert missing(host, shown.replace("\u200b", ""), "host mount") == []
    assert not {"TextBlock", "FactSet"} & set(texts(card)) and "{{" not in shown


def calls(folder, commands):
    """Runs them where `az` and `sudo` only write down their arguments, and `touch` is the only real program."""
    programs, record = folder / "bin", folder / "calls"
    if not programs.exists():
        programs.mkdir()
        (programs / "touch").symlink_to(shutil.which("touch"))
        for name in ("az", "sudo", "sort", "tail"):
            (programs / name).write_text(f"#!/bin/sh\nprintf '%s\\0' {name} \"$@\" '' >> {shlex.quote(str(record))}\n")
            (programs / name).chmod(0o755)
    record.write_text("")
    bash = [shutil.which("bash"), "--restricted", "-c", commands]
    subprocess.run(bash, cwd=folder, env={"PATH": str(programs)}, stdin=subprocess.DEVNULL, capture_output=True)
    return [call.split("\0") for call in record.read_text().split("\0\0") if call]


def test_the_trap_for_commands_would_notice_a_name_that_is_not_quoted(tmp_path):
    calls(tmp_path, f'az vm start -n "{PAYLOADS["shell"]}"')

    assert (tmp_path / MARKER).exists()


def test_printed_commands_run_none_of_it(site, host, tmp_path):
    plan, mount = get(site, f"/hosts/{host.id}")["plan"], host.finding["mount"]
    refused, planned = (
        get(site, f"/planner?{urlencode({'host_id': host.id, 'mount': like})}")["commands"]
        for like in (mount, f"/sybase/{host.sid}/sapdata_1")
    )
    mail = next(mail for mail in site.inbox.mails if mail.subject.startswith(f"[Critical] {host.sid}"))
    mailed = re.search(r"Azure CLI \(bash\):\n(.*?)\n\n", mail.text.replace("\r\n", "\n"), re.DOTALL)[1]

    for commands in (host.finding["fix_az"], plan["az"], mailed):
        made = calls(tmp_path, commands)
        assert [call[:3] for call in made] == [["az", "vm", verb] for verb in ("stop", "update", "start")]
        assert all(call[5:9] == ["-g", "RESOURCE_GROUP", "-n", "VM_NAME"] for call in made)
    assert {tuple(call[:4]) for call in calls(tmp_path, planned["az"])} == {("az", "vm", "disk", "attach")}
    assert refused is None
    # These cannot be run here, so they must do without any of the host's words.
    for commands in (host.finding["fix_powershell"], plan["powershell"], planned["host"]):
        assert "zq" not in commands
    on_the_host = {found for text in texts(host.findings) for found in re.findall(r"sudo .*zq.*", text)}
    [unmounted] = [each["mount"] for each in host.findings if each["rule"] == "fstab-not-mounted"]
    assert ["sudo", "mount", unmounted] in [call for commands in on_the_host for call in calls(tmp_path, commands)]
    assert host.shows("gone", unmounted)
    assert not (tmp_path / MARKER).exists()


def test_the_terminal_shows_it_without_an_escape(site, host, tmp_path):
    for name, text in host.files().items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(errors="surrogatepass"))
    # Wide enough that no line is folded.
    site.env["COLUMNS"] = "2000"

    tree, plan, document = (
        site.run("check", tmp_path, *more) for more in (["--details"], ["--plan"], ["--format", "json"])
    )
    gate = site.run("gate", host.sid, "--server", site.url, "--token", site.api.headers["Authorization"].split()[1])

    assert [each.returncode for each in (tree, plan, document, gate)] == [2, 2, 2, 1]
    assert missing(host, tree.stdout, "mount vg lv") == missing(host, plan.stdout, "mount") == []
    assert missing(host, "\n".join(texts(json.loads(document.stdout))), "mount vg lv") == []
    assert not any(CONTROLS.search(each.stdout + each.stderr) for each in (tree, plan, document, gate))


def test_the_pdf_prints_it(site, host):
    answer = site.api.get(f"/systems/{host.system['id']}/checklist.pdf").raise_for_status()
    with closing(pypdfium2.PdfDocument(answer.content)) as pdf:
        # Lines may break anywhere.
        text = re.sub(r"\s", "", "".join(page.get_textpage().get_text_range() for page in pdf))
        images = [each for page in pdf for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]

    payload = "" if host.kind == "control" else host.payload.replace(" ", "")
    assert f"{payload}zqhost" in text and f"{payload}zqmount" in text
    assert images == [] and b"/JavaScript" not in answer.content and "\x1b" not in text


@pytest.mark.parametrize("sheet", ["findings", "system-disks", "host-disks", "audit"])
def test_spreadsheets_hold_it_and_no_formula(site, sheet):
    book = openpyxl.load_workbook(io.BytesIO(site.api.get(f"/exports/{sheet}.xlsx").raise_for_status().content))
    cells = [cell for row in book.active for cell in row]
    table = site.api.get(f"/exports/{sheet}.csv").raise_for_status().content.decode("utf-8-sig")

    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    for delimiter in ",;":
        rows = csv.reader(io.StringIO(table), delimiter=delimiter)
        assert not any(cell.lstrip().startswith(("=", "+", "@")) for row in rows for cell in row)
    values = [cell for row in csv.reader(io.StringIO(table)) for cell in row]
    unguarded = "\n".join(re.sub(r"(^|;)'(?=[=+@])", r"\1", value) for value in values)
    for text in ("\n".join(str(cell.value) for cell in cells), unguarded):
        fields = "host" if sheet == "audit" else "host mount"
        assert [(host.kind, field) for host in site.hosts for field in missing(host, text, fields)] == []
