import re

import pytest

ROLES = ["viewer", "operator", "approver", "admin"]
OPERATOR = {"post_report", "check_now", "dismiss_vm", "save_correction", "remove_correction", "update_system"}
OPERATOR |= {"preview_import", "import_host", "retire_host", "restore_host"}
OPERATOR |= {"assign_finding", "add_comment", "confirm_vanished"}
OPERATOR |= {"send_test_message", "retry_messages", "dismiss_messages", "add_window", "end_window", "set_demo_fault"}
OPERATOR |= {"add_benchmark", "remove_benchmark"}
STORES_NOTHING = {"explain_benchmark"}
ADMIN = {"save_policy", "preview_policy", "add_recipient", "update_recipient", "remove_recipient"}
OPERATOR |= {"request_waiver", "end_waiver", "plan_golive", "tick_item", "untick_item", "submit_checklist"}
APPROVER = {"decide_waiver", "sign_checklist", "reject_checklist", "revoke_signoff", "list_audit", "export_audit"}
ADMIN |= {"add_manual_item", "update_manual_item", "remove_manual_item"}
ADMIN_PATHS = ("/users", "/tokens", "/enrolment-tokens", "/host-claims/")
NO_ROLE = {"sign_in", "sign_out", "enrol", "change_password"}


def routes(site):
    for path, methods in site.get("/openapi.json")["paths"].items():
        for method, operation in methods.items():
            yield operation["operationId"], method.upper(), re.sub(r"\{\w+\}", "999", path.removeprefix("/api/v1"))


def test_every_route_but_sign_in_refuses_strangers(site):
    for name, method, path in [*routes(site), ("unknown", "GET", "/nothing")]:
        for body in (b"{}", b"{broken"):
            answer = site.http.request(method, path, content=body, headers={"Content-Type": "application/json"})
            assert answer.status_code == (422 if name == "sign_in" else 401), (name, body)


def test_every_route_needs_its_role(site):
    for name, method, path in routes(site):
        if name in NO_ROLE:
            continue
        is_for_admins = name in ADMIN or path.startswith(ADMIN_PATHS)
        needed = "admin" if is_for_admins else "operator" if name in OPERATOR else "viewer"
        needed = "approver" if name in APPROVER else needed
        only_reads = method == "GET" or name in STORES_NOTHING
        assert only_reads or needed != "viewer", f"{name} changes something and has no role here"
        for role in ROLES:
            status = site.call(method, path, {}, role=role).status_code
            assert (status == 403) == (ROLES.index(role) < ROLES.index(needed)) and status < 500, (name, role, status)


@pytest.mark.parametrize(
    "path", ["/systems?q=%00", "/hosts?limit=0", "/hosts/99999999999999999999", "/findings?offset=-1"]
)
def test_a_bad_parameter_is_named(site, path):
    answer = site.call("GET", path)

    assert answer.status_code == 422
    assert re.match(r"(q|limit|host_id|offset): ", answer.json()["detail"])
