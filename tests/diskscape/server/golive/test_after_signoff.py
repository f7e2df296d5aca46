"""What a sign-off rests on, and what happens when that goes."""

from datetime import timedelta

import pytest

from tests.diskscape.server.alerts.test_last_word import retry
from tests.diskscape.server.golive.test_signing import gate
from tests.support.judging import LOG, cached


def add_item(live):
    return live.site.do("POST", "/checklist-items", {"title": "Restore tested"})["id"]


def tick(live, item, who="operator"):
    return live.call(who, "PUT", f"{live.path}/ticks/{item}", {"comment": f"Done by {who}"})


def break_fstab(live):
    live.report(files=live.edited("fstab.txt", f"{LOG} xfs defaults", f"{LOG} xfs nobarrier"))
    return live.site.findings("severity=critical")[0]["id"]


def test_a_waiver_shuts_the_gate_the_moment_it_expires_and_a_renewal_opens_it(live):
    for item in live.blocking:
        live.waive(0.01 if item == "benchmarks" else 30, system_id=live.id, item=item)
    live.signed()
    assert gate(live)["open"]

    live.site.now += timedelta(minutes=15)
    answer = live.site.call("GET", f"{live.path}/gate").json()

    assert (answer["open"], answer["changes"], answer["doubts"]) == (False, [], [])
    assert "its waiver has ended" in answer["blockers"][0]
    live.waive(system_id=live.id, item="benchmarks")
    assert gate(live)["open"]


def test_an_ended_waiver_shuts_the_gate_until_the_fault_is_cured(ready):
    waiver = ready.waive(finding_id=break_fstab(ready))
    ready.signed()

    ready.do("operator", "POST", f"/waivers/{waiver}/end", {"reason": "No longer agreed"})

    [blocker] = gate(ready)["blockers"]
    assert not gate(ready)["open"] and f"critical finding on prddb01 {LOG}" in blocker
    ready.report()
    assert gate(ready)["open"]


def test_a_fault_that_moves_no_digest_shuts_the_gate_too(ready):
    digest = ready.signed()["digest"]

    ready.report(files=ready.edited("lsscsi.txt", "state=running", "state=offline"))

    assert ready.checklist["digest"] == digest and ready.site.status("PRD") != "ok"
    assert (gate(ready)["open"], gate(ready)["changes"], bool(gate(ready)["blockers"])) == (False, [], True)


def test_a_tick_that_is_taken_back_shuts_the_gate_and_a_change_of_the_template_does_not(ready):
    tick(ready, item := add_item(ready))
    ready.signed()
    add_item(ready)
    ready.site.do("PUT", f"/checklist-items/{item}", {"title": "Restore was tested"})
    assert gate(ready)["open"]

    ready.do("operator", "DELETE", f"{ready.path}/ticks/{item}")

    assert (gate(ready)["open"], gate(ready)["blockers"]) == (False, ["Restore was tested: its tick was removed."])


@pytest.mark.parametrize("is_rejected", [True, False])
def test_the_stage_shows_the_last_step_after_a_resubmission(ready, is_rejected):
    signoff = ready.signed()["id"]
    tick(ready, add_item(ready))
    ready.submit()
    if is_rejected:
        ready.do("approver", "POST", f"{ready.path}/rejections", {"comment": "No"})
        assert (ready.checklist["stage"], ready.site.get("/golives")["items"][0]["stage"]) == ("rejected", "rejected")
        tick(ready, add_item(ready))
        assert ready.checklist["stage"] == "rejected"

    ready.site.now += timedelta(seconds=1)
    ready.do("approver", "POST", f"/signoffs/{signoff}/revocation", {"reason": "Wrong host"})

    assert (ready.checklist["stage"], gate(ready)["open"]) == ("revoked", False)
    ready.submit()
    assert ready.checklist["stage"] == "submitted"


@pytest.mark.parametrize(("method", "body", "state"), [("DELETE", None, "ended"), ("PUT", {"title": "New"}, "lapsed")])
def test_waivers_end_with_their_manual_item(live, method, body, state):
    item = add_item(live)
    live.waive(system_id=live.id, item=f"manual-{item}")
    live.ask(system_id=live.id, item=f"manual-{item}")

    live.site.do(method, f"/checklist-items/{item}", body)

    assert [each["state"] for each in live.site.get("/waivers")["items"]] == [state] * 2


def test_a_tick_is_replaced_only_by_its_own_person_or_for_new_words(live):
    item = add_item(live)
    assert [tick(live, item).status_code for _ in "12"] == [204, 204]

    refused = tick(live, item, "approver")

    assert refused.status_code == 409 and "operator has ticked" in refused.json()["detail"]
    assert live.item(f"manual-{item}")["tick"]["comment"] == "Done by operator"
    live.site.do("PUT", f"/checklist-items/{item}", {"title": "New"})
    assert tick(live, item, "approver").status_code == 204


def test_each_step_of_drift_is_in_the_audit_log_once(ready):
    ready.signed()
    for setting, luns in (("ReadOnly", [8]), ("ReadOnly", [7]), ("ReadOnly", [7]), ("None", [7, 8])):
        cached(ready.machine, setting, *luns)
        ready.machine.boot += 1
        ready.report()

    *entries, _, _ = ready.site.get("/audit?action=signoff")["items"]

    assert [each["action"] for each in entries] == ["signoff.restored", "signoff.drift", "signoff.drift"]
    assert entries[-1]["after"]["differences"] == ["prddb01: LUN 8 cache: None → ReadOnly"]


def test_no_retry_says_signed_or_granted_once_that_is_over(ready, inbox):
    inbox.reply = "554 No"
    waiver, signoff = ready.waive(finding_id=break_fstab(ready)), ready.signed()["id"]
    ready.site.wait(seconds=31)
    inbox.reply = "250 OK"
    ready.do("operator", "POST", f"/waivers/{waiver}/end", {"reason": "No longer agreed"})
    ready.do("approver", "POST", f"/signoffs/{signoff}/revocation", {"reason": "Wrong host"})
    ready.site.wait(seconds=31)

    retry(ready.site)

    told = " ".join(inbox.subjects)
    assert [each in told for each in ("Waiver granted", "was signed", "Waiver ended", "was revoked")] == [0, 0, 1, 1]


@pytest.mark.parametrize("setting", ["enabled = false", 'severity = "info"'])
@pytest.mark.parametrize("is_waived", [True, False])
def test_a_policy_that_hides_a_critical_fault_does_not_open_the_gate(ready, setting, is_waived):
    def set_policy(text):
        ready.site.wait(seconds=1)
        ready.site.do("PUT", "/policy", {"text": f"{policy}\n{text}"})

    policy = ready.site.get("/policy")["text"]
    waiver = ready.waive(finding_id=break_fstab(ready))
    ready.signed()
    if not is_waived:
        ready.do("operator", "POST", f"/waivers/{waiver}/end", {"reason": "No longer agreed"})

    set_policy(f"[landscape.rules.fstab-option-rejected]\n{setting}\n")

    assert (gate(ready)["open"], "policy has hidden" in str(gate(ready)["blockers"])) == (is_waived, not is_waived)
    set_policy("")
    ready.report()
    assert gate(ready)["open"]
