"""Who may call what. A new route fails here until it has a line in the table."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from diskscape.server.accounts import sessions
from diskscape.server.accounts.browser import Client
from diskscape.server.db.accounts import User
from tests.diskscape.server.test_enrolment import SECRET, enrol
from tests.support.judging import ase

TABLE = """
viewer     GET     /api/v1/about
admin      GET     /api/v1/agent-credentials
admin      DELETE  /api/v1/agent-credentials/{credential_id}
viewer     GET     /api/v1/alerts
viewer     GET     /api/v1/alerts/demo-fault
operator   PUT     /api/v1/alerts/demo-fault
operator   POST    /api/v1/alerts/dismissals
viewer     GET     /api/v1/alerts/messages
viewer     GET     /api/v1/alerts/messages/{message_id}
viewer     GET     /api/v1/alerts/recipients
admin      POST    /api/v1/alerts/recipients
admin      DELETE  /api/v1/alerts/recipients/{recipient_id}
admin      PUT     /api/v1/alerts/recipients/{recipient_id}
operator   POST    /api/v1/alerts/retries
operator   POST    /api/v1/alerts/tests
viewer     GET     /api/v1/alerts/windows
operator   POST    /api/v1/alerts/windows
operator   DELETE  /api/v1/alerts/windows/{window_id}
approver   GET     /api/v1/audit
viewer     GET     /api/v1/azure
operator   POST    /api/v1/azure/sweeps
viewer     GET     /api/v1/azure/vms-without-agent
operator   PATCH   /api/v1/azure/vms/{vm_id}
viewer     GET     /api/v1/benchmarks
operator   POST    /api/v1/benchmarks
viewer     POST    /api/v1/benchmarks/explanation
operator   DELETE  /api/v1/benchmarks/{run_id}
viewer     GET     /api/v1/benchmarks/{run_id}
viewer     GET     /api/v1/checklist-items
admin      POST    /api/v1/checklist-items
admin      DELETE  /api/v1/checklist-items/{item_id}
admin      PUT     /api/v1/checklist-items/{item_id}
operator   DELETE  /api/v1/corrections/{correction_id}
viewer     GET     /api/v1/cost
viewer     GET     /api/v1/cost/savings
viewer     GET     /api/v1/exports/cost.{format}
viewer     GET     /api/v1/exports/savings.{format}
viewer     GET     /api/v1/findings/{finding_id}/cost
viewer     GET     /api/v1/systems/{system_id}/cost
viewer     GET     /api/v1/prices
admin      POST    /api/v1/prices
admin      DELETE  /api/v1/prices
viewer     GET     /api/v1/coverage
operator   POST    /api/v1/coverage/decisions
viewer     GET     /api/v1/coverage/totals
viewer     GET     /api/v1/coverage/unattached-disks
viewer     GET     /api/v1/coverage/vms
operator   DELETE  /api/v1/declarations/{declaration_id}
admin      GET     /api/v1/enrolment-tokens
admin      POST    /api/v1/enrolment-tokens
admin      DELETE  /api/v1/enrolment-tokens/{token_id}
enroller   POST    /api/v1/enrolments
approver   GET     /api/v1/exports/audit.{format}
viewer     GET     /api/v1/exports/findings.{format}
viewer     GET     /api/v1/exports/host-disks.{format}
viewer     GET     /api/v1/exports/load.{format}
viewer     GET     /api/v1/exports/system-disks.{format}
operator   POST    /api/v1/finding-actions/assignment
operator   POST    /api/v1/finding-actions/comment
operator   POST    /api/v1/finding-actions/due-date
viewer     POST    /api/v1/finding-actions/plan
operator   POST    /api/v1/finding-actions/waiver
viewer     GET     /api/v1/finding-groups
viewer     GET     /api/v1/finding-owners
viewer     GET     /api/v1/findings
viewer     GET     /api/v1/findings/{finding_id}
operator   POST    /api/v1/findings/{finding_id}/comments
operator   POST    /api/v1/findings/{finding_id}/confirmation
operator   PUT     /api/v1/findings/{finding_id}/owner
viewer     GET     /api/v1/first-steps
viewer     GET     /api/v1/golives
viewer     GET     /api/v1/history
viewer     GET     /api/v1/history/difference
viewer     GET     /api/v1/history/open-findings
viewer     GET     /api/v1/history/topology
viewer     GET     /api/v1/host-claims
admin      POST    /api/v1/host-claims/{claim_id}/decision
viewer     GET     /api/v1/hosts
viewer     GET     /api/v1/hosts/{host_id}
admin      PATCH   /api/v1/hosts/{host_id}
operator   PUT     /api/v1/hosts/{host_id}/corrections
operator   PUT     /api/v1/hosts/{host_id}/declarations
viewer     GET     /api/v1/hosts/{host_id}/episodes
viewer     GET     /api/v1/hosts/{host_id}/evidence
viewer     GET     /api/v1/hosts/{host_id}/load
operator   POST    /api/v1/hosts/{host_id}/load
viewer     GET     /api/v1/hosts/{host_id}/peaks
operator   POST    /api/v1/hosts/{host_id}/restore
operator   POST    /api/v1/hosts/{host_id}/retire
viewer     GET     /api/v1/hosts/{host_id}/snapshots
viewer     GET     /api/v1/hosts/{host_id}/space
operator   POST    /api/v1/imports
operator   POST    /api/v1/imports/archive
viewer     GET     /api/v1/imports/commands
operator   POST    /api/v1/imports/preview
viewer     GET     /api/v1/landscape
viewer     GET     /api/v1/landscapes
admin      POST    /api/v1/landscapes
admin      PATCH   /api/v1/landscapes/{landscape_id}
admin      GET     /api/v1/landscapes/{landscape_id}/merge
admin      POST    /api/v1/landscapes/{landscape_id}/merge
viewer     GET     /api/v1/landscapes/{landscape_id}/monthly-report
viewer     GET     /api/v1/landscapes/{landscape_id}/monthly-report.pdf
admin      POST    /api/v1/landscapes/{landscape_id}/monthly-report/mails
viewer     GET     /api/v1/load
viewer     GET     /api/v1/load/monitor
viewer     GET     /api/v1/load/throttled
signed-in  GET     /api/v1/me
signed-in  PUT     /api/v1/me/password
viewer     GET     /api/v1/me/sessions
viewer     DELETE  /api/v1/me/sessions/{session_id}
viewer     PUT     /api/v1/me/time-zone
viewer     GET     /api/v1/not-evaluated
viewer     GET     /api/v1/openapi.json
viewer     GET     /api/v1/planner
viewer     GET     /api/v1/planner/choices
viewer     GET     /api/v1/policy
admin      PUT     /api/v1/policy
viewer     GET     /api/v1/policy.toml
viewer     GET     /api/v1/policy/choices
admin      POST    /api/v1/policy/preview
viewer     GET     /api/v1/policy/versions
viewer     GET     /api/v1/rejudging
viewer     GET     /api/v1/judging-delay
reporter   POST    /api/v1/reports
viewer     GET     /api/v1/rules
viewer     GET     /api/v1/search
signed-in  DELETE  /api/v1/session
public     POST    /api/v1/session
signed-in  POST    /api/v1/session/activity
public     GET     /api/v1/session/methods
public     GET     /api/v1/session/oidc
public     GET     /api/v1/session/oidc/callback
admin      GET     /api/v1/sessions
admin      DELETE  /api/v1/sessions/{session_id}
viewer     GET     /api/v1/signoffs/{signoff_id}/record.json
viewer     GET     /api/v1/signoffs/{signoff_id}/record.pdf
approver   POST    /api/v1/signoffs/{signoff_id}/revocation
viewer     GET     /api/v1/status
viewer     GET     /api/v1/systems
viewer     GET     /api/v1/systems/{system_id}
operator   PATCH   /api/v1/systems/{system_id}
viewer     GET     /api/v1/systems/{system_id}/checklist
viewer     GET     /api/v1/systems/{system_id}/checklist.pdf
viewer     GET     /api/v1/systems/{system_id}/comparison
viewer     GET     /api/v1/systems/{system_id}/gate
operator   PATCH   /api/v1/systems/{system_id}/golive
approver   POST    /api/v1/systems/{system_id}/rejections
viewer     GET     /api/v1/systems/{system_id}/signoffs
approver   POST    /api/v1/systems/{system_id}/signoffs
operator   POST    /api/v1/systems/{system_id}/submissions
operator   DELETE  /api/v1/systems/{system_id}/ticks/{item_id}
operator   PUT     /api/v1/systems/{system_id}/ticks/{item_id}
viewer     GET     /api/v1/readiness
viewer     GET     /api/v1/systems/{system_id}/readiness
viewer     GET     /api/v1/hosts/{host_id}/readiness
viewer     GET     /api/v1/exports/readiness.{format}
viewer     GET     /api/v1/terraform/attributes
viewer     POST    /api/v1/terraform/checks
admin      GET     /api/v1/tokens
admin      POST    /api/v1/tokens
admin      DELETE  /api/v1/tokens/{token_id}
admin      POST    /api/v1/tokens/{token_id}/rotation
admin      GET     /api/v1/users
admin      POST    /api/v1/users
admin      PATCH   /api/v1/users/{user_id}
admin      POST    /api/v1/users/{user_id}/password-reset
viewer     GET     /api/v1/waivers
operator   POST    /api/v1/waivers
approver   POST    /api/v1/waivers/{waiver_id}/decision
operator   POST    /api/v1/waivers/{waiver_id}/end
signed-in  DELETE  /api/v1/{path:path}
signed-in  GET     /api/v1/{path:path}
signed-in  PATCH   /api/v1/{path:path}
signed-in  POST    /api/v1/{path:path}
signed-in  PUT     /api/v1/{path:path}
public     GET     /diskscape-agent.pyz
public     GET     /healthz
viewer     GET     /metrics
public     GET     /{path:path}
public     HEAD    /{path:path}
"""
NEEDS = {(method, path): needed for needed, method, path in map(str.split, TABLE.strip().splitlines())}

ROLES = ["viewer", "operator", "approver", "admin"]
STRANGERS = ["nobody", "made-up token", "made-up session", "agent", "enrolment token"]
NEWCOMER = "administrator with a temporary password"


def at_least(role):
    return [f"{each} {kind}" for each in ROLES[ROLES.index(role) :] for kind in ("token", "session")]


CALLERS = [*STRANGERS, NEWCOMER, *at_least("viewer")]
ADMITTED = {role: at_least(role) for role in ROLES} | {
    "public": CALLERS,
    "signed-in": [NEWCOMER, *at_least("viewer")],
    "reporter": ["agent", *at_least("operator")],
    "enroller": ["enrolment token"],
}


def address(path):
    return "http://127.0.0.1" + re.sub(r"\{[\w:]+\}", "999", path.replace("{format}", "csv"))


def session_of(site, role, is_new=False):
    with site.runtime.transaction() as db:
        name = f"user{db.query(User).count()}"
        user = User(username=name, display_name=name, role=role, created_at=site.now)
        user.password_hash, user.password_is_temporary = "", is_new
        db.add(user)
        db.flush()
        secret = sessions.start(db, site.runtime.settings, user, Client("", ""), site.now)
    return {"Cookie": f"{sessions.COOKIE}={secret}"}


def credentials(site):
    enrolment_token = site.do("POST", "/enrolment-tokens", {"name": "hosts"})["secret"]
    assert enrol(site, ase(), token=enrolment_token).status_code == 201
    tokens = {"made-up token": "dst_" + "a" * 43, "agent": SECRET, "enrolment token": enrolment_token}
    tokens |= {f"{role} token": site.token(role) for role in ROLES}
    return {
        "nobody": {},
        "made-up session": {"Cookie": f"{sessions.COOKIE}=dss_{'a' * 43}"},
        NEWCOMER: session_of(site, "admin", is_new=True),
        **{f"{role} session": session_of(site, role) for role in ROLES},
        **{caller: {"Authorization": f"Bearer {token}"} for caller, token in tokens.items()},
    }


def test_the_table_has_every_route_and_no_other(site):
    routes = [(method, route.path) for route in iter_route_contexts(site.app.routes) for method in route.methods]

    assert sorted(routes) == sorted(NEEDS)


def test_every_route_admits_exactly_those_that_the_table_names(site):
    headers, wrong = credentials(site), []

    for method, path in sorted(NEEDS, key=lambda route: route == ("DELETE", "/api/v1/session")):  # Signing out is last.
        needed = NEEDS[method, path]
        for caller in CALLERS:
            status = site.http.request(method, address(path), json={}, headers=headers[caller]).status_code
            refusal = 401 if caller in STRANGERS or needed == "enroller" else 403
            is_let_in = status not in (401, 403, 405, 429) and status < 500
            if not (is_let_in if caller in ADMITTED[needed] else status == refusal):
                wrong.append(f"{method} {path} answers {status} to {caller}")

    assert wrong == []


def test_no_route_makes_a_change_for_a_cookie_alone(site):
    cookie = session_of(site, "admin")
    del site.http.headers["X-Requested-With"]

    for (method, path), needed in NEEDS.items():
        if method not in ("GET", "HEAD") and needed not in ("public", "enroller"):
            assert site.http.request(method, address(path), json={}, headers=cookie).status_code == 403, (method, path)


@pytest.mark.parametrize(
    "path", ["/systems?q=%00", "/hosts?limit=0", "/hosts/99999999999999999999", "/findings?offset=-1"]
)
def test_a_bad_parameter_is_named(site, path):
    answer = site.call("GET", path)

    assert answer.status_code == 422
    assert re.match(r"(q|limit|host_id|offset): ", answer.json()["detail"])
