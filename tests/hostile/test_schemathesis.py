"""Schemathesis calls every route of a populated site, with input that fits its schema and input that does not.

FUZZ_EXAMPLES sets the examples for each route, takes a new seed, and adds a run on SQLite.
"""

import itertools
import logging
import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from diskscape.server.db.alerts import Delivery
from diskscape.server.db.owed import Work
from diskscape.server.worker import jobs
from tests.support.golive import GoLive
from tests.support.judging import LOG, ase, cached, hana

AT_LENGTH = "FUZZ_EXAMPLES" in os.environ
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
# Random values would seldom name anything that exists, and so would never get past a 404.
KNOWN = {"mount": LOG, "sid": "PRD", "disks": "3xP40", "disk": "P30", "vm_size": "Standard_E64ds_v5"}


def work_without_delivering(site):
    """A generated address must never be called."""
    while site.delivered:
        kind, key = site.delivered.pop(0)
        if kind != Work.DELIVER_MESSAGES:
            jobs.run(site.runtime, kind, key)


@pytest.fixture
def site(open_site):
    site = open_site()
    site.work = lambda: work_without_delivering(site)
    live = GoLive(site, cached(ase(), "ReadWrite", 6))
    site.report(hana())
    site.do("POST", "/alerts/recipients", {"kind": "mail", "name": "basis@example.com"})
    policy = "format = 1\n[vm_sizes.Standard_E64ds_v5]\ncached_iops = 90000\ncached_mbps = 4000"
    site.do("PUT", "/policy", {"text": policy})
    site.do("PATCH", f"{live.path}/golive", {"allow_metadata": True})
    live.benchmark()
    for finding in site.findings("sid=PRD&severity=critical") + site.findings("sid=PRD&severity=warning"):
        live.waive(finding_id=finding["id"])
    live.signed()
    site.do("POST", "/alerts/tests", {})
    site.do("POST", "/alerts/windows", {"ends_at": site.now.replace(hour=23).isoformat(), "reason": "Patching"})
    site.do("POST", "/enrolment-tokens", {"name": "hosts"})
    # Some routes turn away a token that has no owner.
    site.new_admin = (live.person(f"admin{number}", "admin") for number in itertools.count())
    site.tokens["admin"] = next(site.new_admin)
    yield site
    assert {delivery.attempts for delivery in site.rows(Delivery)} == {0}


def aim_at_what_exists(values):
    """Changes about two in three, chosen by the value itself so that a run can be repeated."""
    for name, value in values.items() if isinstance(values, dict) else ():
        if name.endswith("_id") and type(value) is int and value % 3:
            values[name] = value % 3
        elif name in KNOWN and isinstance(value, str) and len(value) % 3:
            values[name] = KNOWN[name]


def fuzz(site, operation, log):
    @settings(
        max_examples=EXAMPLES,
        derandomize=not AT_LENGTH,
        # An input changes the site, so trying a smaller one afterwards would prove nothing.
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategies.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]))
    def call(case):
        for values in (case.path_parameters, case.query, case.body):
            aim_at_what_exists(values)
        log.clear()

        answer = case.call(headers={"Authorization": f"Bearer {site.token('admin')}"})
        site.work()

        case.validate_response(answer, checks=[not_a_server_error, response_schema_conformance])
        assert [record.getMessage() for record in log.records if record.levelno >= logging.ERROR] == []
        if operation.method != "get" and site.call("GET", "/users").status_code != 200:
            # The run has revoked its own token, or demoted its own user.
            site.tokens["admin"] = next(site.new_admin)

    call()


# PostgreSQL refuses more than SQLite does, so a quick run makes do with it.
@pytest.mark.parametrize("open_site", ["postgresql", "sqlite"] if AT_LENGTH else ["postgresql"], indirect=True)
def test_no_input_is_a_server_error_or_gets_an_answer_outside_the_schema(site, caplog, subtests):
    schema = schemathesis.openapi.from_dict(site.app.openapi())
    schema.app = site.app
    operations = [each.ok() for each in schema.get_all_operations()]

    # Reading comes again at the end, when the site holds whatever the run has put there.
    reading = [each for each in operations if each.method == "get"]
    for operation in [*sorted(operations, key=destructiveness), *(reading if AT_LENGTH else ())]:
        with subtests.test(operation.label):
            fuzz(site, operation, caplog)
    assert len(operations) > 100


def destructiveness(operation):
    ends_something = operation.method == "delete" or operation.path.endswith(("/retire", "/revocation", "/end"))
    return ends_something, operation.method != "get"
