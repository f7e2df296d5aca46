import gzip
import json
import socket
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskscape.core.sources.capture import MAX_BYTES, MAX_FILES
from diskscape.server.errors import Invalid, Refusal
from diskscape.server.reports.body import DEEPEST, MOST_VALUES, check_structure, read_json
from tests.benchmarks.large_host import large_host
from tests.diskscape.server.test_permissions import address
from tests.support.forked import ForkedInstallation
from tests.support.judging import ase

JSON = {"Content-Type": "application/json"}


def filled_with(value, encoding="utf-8"):
    size = len(f"{value},".encode(encoding))
    return f"[{f'{value},' * (MAX_BYTES // size - 8)}0]".encode(encoding)


def bomb():
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    return b"".join(packer.compress(bytes(MAX_BYTES)) for _ in range(12)) + packer.flush()


def test_a_host_of_64_disks_and_600_mounts_is_far_below_every_limit(site):
    body = site.body(ase(), hostname="bigdb01") | {"files": large_host(64, 600)}
    assert len(json.dumps(body)) < MAX_BYTES / 8 and len(body["files"]) < MAX_FILES / 4

    host = site.do("POST", "/reports", body)["host_id"]

    assert "/sybase/PRD/saptemp_578" in site.call("GET", f"/hosts/{host}").text and site.status("PRD") == "critical"


def test_too_many_files_are_refused(site):
    body = site.body(ase(), files={f"file{n}": "" for n in range(MAX_FILES)})

    answer = site.call("POST", "/reports", body)

    assert answer.status_code == 422 and answer.json()["detail"].startswith("files: ")


@pytest.mark.parametrize(
    ("make", "encoding"),
    [
        pytest.param(bomb, "gzip", id="bomb"),
        pytest.param(lambda: filled_with("[]"), "", id="lists"),
        pytest.param(lambda: filled_with('"ab"'), "", id="strings"),
        pytest.param(lambda: filled_with("1.5"), "", id="numbers"),
        pytest.param(lambda: filled_with('"∀",[],[],[]', "utf-16-le"), "", id="UTF-16 with a quote's byte in a letter"),
        pytest.param(lambda: gzip.compress(filled_with("{}"), 1), "gzip", id="packed objects"),
    ],
)
def test_a_body_that_would_swell_is_refused_in_bounded_memory(make, encoding):
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(Refusal) as refusal:
            read_json(data, encoding)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert refusal.value.status == 413 and peak < 4 * MAX_BYTES


@given(st.text('[]{}",\\ é'), st.sampled_from(["utf-8", "utf-16"]))
def test_what_is_inside_strings_counts_for_nothing(text, encoding):
    document = {text: [text * 40, text]}
    for _ in range(DEEPEST - 2):
        document = [text, document]

    assert read_json(json.dumps(document, ensure_ascii=False).encode(encoding), "") == document
    with pytest.raises(Invalid, match="nested"):
        check_structure(json.dumps([document], ensure_ascii=False).encode(encoding))


@pytest.mark.parametrize("padding", [0, MOST_VALUES], ids=["short", "long"])
@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a":"","b":', b"}")])
def test_short_and_long_bodies_may_be_equally_deep(opening, closing, padding):
    def nested(depth):
        return opening * (depth - 1) + b"[]" + closing * (depth - 1) + b" " * padding

    assert read_json(nested(DEEPEST), "") == json.loads(nested(DEEPEST))
    for depth in (DEEPEST + 1, 5000):
        with pytest.raises(Invalid, match="nested"):
            read_json(nested(depth), "")


def test_a_repeated_key_does_not_hide_depth():
    with pytest.raises(Invalid, match="nested"):
        read_json(b'{"a":' + b"[" * DEEPEST + b"]" * DEEPEST + b',"a":1}', "")


def test_the_stated_number_of_values_is_read():
    document = {str(number): "" for number in range(MOST_VALUES - 1)}

    assert read_json(json.dumps(document).encode(), "") == document


def test_every_route_refuses_a_bad_body_and_tells_a_stranger_only_to_sign_in(site):
    bodies = {
        b"[" * 5000: "nested",
        b'{"a":' * 40 + b"1" + b"}" * 40: "nested",
        b"{broken": "JSON",
        b"1" * 5000: "JSON",
    }
    bodies |= {b'"\xff"': "JSON|UTF-8", b" " * (MAX_BYTES + 1): "larger than"}
    enroller = site.do("POST", "/enrolment-tokens", {"name": "hosts"})["secret"]
    paths = site.get("/openapi.json")["paths"]
    taken = {
        (verb, path): it.get("requestBody", {}).get("content", ()) for path in paths for verb, it in paths[path].items()
    }
    routes = [route for route, content in taken.items() if "application/json" in content]
    assert len(routes) > 30

    for method, path in routes:
        token = enroller if path.endswith("/enrolments") else None
        for body, causes in bodies.items():
            answer = site.call(method, address(path), content=body, headers=JSON, token=token)
            assert answer.status_code == (413 if len(body) > MAX_BYTES else 422), (path, causes)
            named = [*causes.split("|"), *["terraform show -json"] * ("/terraform/" in path)]
            assert any(cause in answer.text for cause in named), (path, answer.text)
            if not path.endswith("/session"):
                assert site.http.request(method, address(path), content=body, headers=JSON).status_code == 401, path


@pytest.mark.parametrize(
    ("path", "size"), [("/tokens", "64 KiB"), ("/policy/preview", "1 MiB"), ("/reports", "16 MiB")]
)
def test_a_body_of_unknown_length_is_cut_off(site, path, size):
    answer = site.call("POST", path, content=iter([b" " * MAX_BYTES, b" "]), headers=JSON)

    assert answer.status_code == 413 and size in answer.text


def test_a_declared_size_is_refused_before_the_body_is_sent_and_a_client_that_sends_it_all_hears_why(tmp_path):
    with ForkedInstallation(tmp_path) as site:
        site.serve()
        token = site.run("token", "create", "--role", "operator").stdout.strip()
        for body in (b"", b" " * 2 * MAX_BYTES):
            with socket.create_connection(("127.0.0.1", site.port), timeout=20) as connection:
                head = "POST /api/v1/reports HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
                head += f"Authorization: Bearer {token}\r\nContent-Length: {2 * MAX_BYTES}\r\n\r\n"
                connection.sendall(head.encode() + body)

                assert connection.recv(12) == b"HTTP/1.1 413"
