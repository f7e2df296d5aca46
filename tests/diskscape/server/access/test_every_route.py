"""Walks the OpenAPI document as the administrator of one landscape, beside one that has rows in every table.

It needs no list of routes: ids and bodies are made from the document, so a new route is tried at once.
"""

import re
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from sqlalchemy import select

from diskscape.demo.machine import SUBSCRIPTION
from diskscape.server.db.tables import Base
from tests.diskscape.server.conftest import OTHER_SUBSCRIPTION
from tests.releases.populate import populate
from tests.support.judging import DATA, ase, cached
from tests.support.site import Site

# The hosts, systems, people and places that `populate` makes, all in the landscape that is renamed below.
HIDDEN = re.compile(
    r"\b(?:(?:prd|qas|dev|old|sbx|hdb)db01|QAS|SBX|HD2|rg-(?:qas|copy|old|dev|sbx)|secret-land|CHG-1"
    r"|Switched off|Measured limits|11111111-0000-4000-8000-00000000000f|outsider)\b"
)
# Every request may write to these.
_BOOKKEEPING = ("owed_work", "attempt_counts", "pulse")


class Requests:
    def __init__(self, document, later):
        self.document, self.later = document, later

    def value(self, schema, ids, name=""):
        """The simplest that the schema takes, and 1 for every id that `ids` does not name."""
        if "$ref" in schema:
            return self.value(self.document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], ids, name)
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self.value(choices[0], ids, name)
        if "enum" in schema or "const" in schema:
            return schema.get("enum", [schema.get("const")])[0]
        match schema.get("type"):
            case "object":
                return self.bodies(schema, ids)[0]
            case "array":
                return [self.value(schema.get("items", {}), ids, name)]
            case "integer" | "number":
                return max(ids.get(name, 1), schema.get("minimum", 0))
            case "boolean":
                return True
        texts = {"date-time": self.later.isoformat(), "date": self.later.date().isoformat()}
        return texts.get(schema.get("format"), DATA if name in ("mount", "volume") else "x")

    def bodies(self, schema, ids):
        """With what is required, and then with each optional id."""
        if "$ref" in schema or "anyOf" in schema:
            reference = schema.get("$ref") or schema["anyOf"][0]["$ref"]
            schema = self.document["components"]["schemas"][reference.rpartition("/")[2]]
        values = {name: self.value(each, ids, name) for name, each in schema.get("properties", {}).items()}
        least = {name: values[name] for name in schema.get("required", ())}
        return [least, *(least | {name: values[name]} for name in values if _is_id(name) and name not in least)]

    def of(self, path, operation, ids):
        given = {each["name"]: each for each in operation.get("parameters", ()) if each["in"] != "header"}
        values = {name: self.value(each["schema"], ids, name) for name, each in given.items()}
        least = {name: values[name] for name, each in given.items() if each["in"] == "query" and each["required"]}
        optional = [name for name, each in given.items() if not each["required"]]
        queries = [least, *(least | {name: values[name]} for name in optional if _is_id(name))]
        queries += [least | {"q": "db01"}] * ("q" in given)
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        for query in queries:
            for body in self.bodies(content["schema"], ids) if content else [None]:
                yield path.format(**values).removeprefix("/api/v1"), query, body

    def walk(self, site, token, ids, reading):
        for path, operations in self.document["paths"].items():
            for method, operation in operations.items():
                if (method == "get") == reading:
                    for address, query, body in self.of(path, operation, ids):
                        answer = site.call(method.upper(), address, body, token=token, params=query)
                        yield f"{method} {address} {query} {body}", path, answer


def _is_id(name):
    return name.endswith(("_id", "_ids"))


def _rows(site):
    with site.runtime.reading() as db:
        tables = (each for each in Base.metadata.sorted_tables if each.name not in _BOOKKEEPING)
        return {(each.name, repr(row)) for each in tables for row in db.execute(select(each))}


# PostgreSQL is the stricter of the two about SQL, and the other tests here run on both.
@pytest.fixture(params=["postgresql"])
def populated(request, tmp_path, azure):
    database = {"data_dir": tmp_path, "database_url": request.getfixturevalue(f"migrated_{request.param}")}
    (folder := tmp_path / "populated").mkdir()
    facts = populate(folder, **database)
    with closing(Site(**database, **azure.settings(SUBSCRIPTION, OTHER_SUBSCRIPTION))) as site:
        site.now = datetime.fromisoformat(facts["now"])
        yield site


def test_no_route_shows_or_changes_another_landscape(populated):
    site = populated
    hidden = site.get("/landscapes")["items"][0]["id"]
    site.do("PATCH", f"/landscapes/{hidden}", {"name": "secret-land"})
    site.do("POST", "/users", {"username": "outsider", "role": "admin", "landscapes": ["secret-land"]})
    site.do(
        "POST", "/alerts/recipients", {"kind": "mail", "name": "outsider@example.com", "landscapes": ["secret-land"]}
    )
    token = site.do("POST", "/tokens", {"name": "emea", "role": "admin", "landscapes": ["emea"]})["secret"]
    requests = Requests(site.get("/openapi.json"), site.now + timedelta(days=1))
    before = _rows(site)

    telling = {
        path for _, path, answer in requests.walk(site, site.token("admin"), {}, True) if HIDDEN.search(answer.text)
    }
    assert len(telling) > 15, "the walk sees too little to prove anything"

    # While its landscape is empty, no id is its own, unless it has made such things itself.
    made = ["/api/v1/tokens"]
    for reading in (True, False):
        for request, path, answer in requests.walk(site, token, {}, reading):
            assert answer.status_code < 500 and not HIDDEN.findall(answer.text), request
            if re.search(r"\{\w+_id\}", path) and not path.startswith(tuple(made)):
                assert answer.status_code in (403, 404, 422), request
            made += [path] * (answer.status_code == 201)
    assert sorted(before - _rows(site)) == []

    host = site.report(cached(ase("eu1", "EU1", resource_group="rg-eu"), "ReadWrite", 6), token=token)
    site.wait(minutes=1)
    system, finding = site.system("EU1")["id"], site.findings("sid=EU1")[0]["id"]
    own, showing = {"host_id": host, "system_id": system, "finding_id": finding}, set()
    for request, path, answer in requests.walk(site, token, own, True):
        assert answer.status_code < 500 and not HIDDEN.findall(answer.text), request
        showing |= {path} if "eu1" in answer.text.lower() else set()
    assert len(showing) > 12, "the limit hides the caller's own landscape"
    metrics = site.call("GET", "http://127.0.0.1/metrics", token=token).text
    assert "EU1" in metrics and not HIDDEN.findall(metrics)
