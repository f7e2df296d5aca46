from datetime import timedelta

import pytest

from tests.support.judging import DATA, LOG, cached


def faulty(live, setting="ReadOnly", *luns):
    cached(live.machine, setting, *(luns or [6]))
    live.report()
    return live.site.findings("rule=cache-setting")[0]["id"]


def states(live):
    return [each["state"] for each in live.site.get("/waivers")["items"]]


def mails(live, inbox):
    """The label of each mail since the last call."""
    live.site.wait(seconds=31)
    live.site.wait(seconds=31)
    seen, live.mails_seen = getattr(live, "mails_seen", 0), len(inbox.subjects)
    return sorted(subject[1:].partition("]")[0] for subject in inbox.subjects[seen:] if "digest" not in subject)


def test_it_takes_two_people(live):
    finding = faulty(live)
    body = {"finding_id": finding, "reason": "r", "ticket": "t", "expires_at": "2026-04-01T00:00:00Z"}
    assert live.site.call("POST", "/waivers", body).status_code == 403
    path = f"/waivers/{live.ask(who='approver', finding_id=finding).json()['id']}/decision"
    assert live.ask(finding_id=finding).status_code == 409

    assert live.call("approver", "POST", path, {"grant": True}).status_code == 403
    assert live.site.call("POST", path, {"grant": True}).status_code == 403
    assert live.call("second", "POST", path, {"grant": False}).status_code == 200
    assert live.call("second", "POST", path, {"grant": True}).status_code == 409
    assert live.site.status("PRD") == "warning"


@pytest.mark.parametrize("days", [-1, 400])
def test_its_expiry_lies_within_a_year(live, days):
    assert live.ask(days, finding_id=faulty(live)).status_code == 422


def test_a_waived_finding_stays_visible_and_neither_counts_nor_mails(live, inbox):
    finding = faulty(live)
    assert mails(live, inbox) == ["Warning"]

    live.waive(finding_id=finding)
    system = live.site.system("PRD")
    assert (system["status"], system["waived"], system["findings"]["warning"]) == ("ok", 1, 0)
    assert [each["waived"] for each in live.site.findings()] == [True]
    assert live.site.get(f"/hosts/{live.host}")["plan"] is None
    assert mails(live, inbox) == ["Waiver granted"]

    cached(live.machine, "None", 6)
    live.report()
    assert (mails(live, inbox), states(live)) == (["Resolved, was warning"], ["ended"])

    faulty(live)
    assert (live.site.status("PRD"), mails(live, inbox)) == ("warning", ["Warning"])


@pytest.mark.parametrize(("setting", "lun", "status"), [("ReadWrite", 6, "critical"), ("ReadOnly", 5, "warning")])
def test_it_lapses_when_the_finding_gets_worse(live, inbox, setting, lun, status):
    live.waive(finding_id=faulty(live))
    mails(live, inbox)

    faulty(live, setting, lun)

    assert (states(live), live.site.status("PRD")) == (["lapsed"], status)
    assert mails(live, inbox) == sorted([status.capitalize(), "Waiver no longer valid"])


def test_a_request_cannot_be_granted_for_a_fault_that_has_grown_since(live):
    waiver = live.ask(finding_id=faulty(live)).json()["id"]
    faulty(live, "ReadWrite")

    assert live.call("approver", "POST", f"/waivers/{waiver}/decision", {"grant": True}).status_code == 409


def test_it_outlasts_a_reboot_a_lost_file_and_an_improvement(live):
    live.waive(finding_id=faulty(live, "ReadOnly", 5, 6))
    live.machine.boot += 1
    live.report()
    live.report(without=["imds.json"])
    faulty(live, "None", 5)

    assert (states(live), live.site.status("PRD")) == (["granted"], "ok")


def test_its_people_are_warned_once_and_then_the_fault_is_announced_again(live, inbox):
    live.waive(finding_id=faulty(live))
    mails(live, inbox)

    live.site.now += timedelta(days=24)
    assert mails(live, inbox) == ["Waiver expires soon"]
    live.site.now += timedelta(days=1)
    assert mails(live, inbox) == []

    live.site.now += timedelta(days=6)
    assert (mails(live, inbox), live.site.status("PRD")) == (["Waiver expired", "Warning"], "warning")


def test_a_renewal_takes_over_without_a_gap(live):
    finding = faulty(live)
    live.waive(5, finding_id=finding)
    live.waive(30, finding_id=finding)

    live.site.wait(days=6)

    assert (states(live), live.site.status("PRD")) == (["granted", "expired"], "ok")


def test_an_operator_can_end_it_early(live):
    waiver = live.waive(finding_id=faulty(live))

    live.do("operator", "POST", f"/waivers/{waiver}/end", {"reason": "No longer agreed"})

    assert live.site.status("PRD") == "warning"


def test_a_waiver_of_missing_evidence_covers_no_finding_and_lapses_when_more_is_missing(live):
    assert live.ask(system_id=live.id, item="striping").status_code == 409
    assert live.ask(system_id=live.id, item="nothing").status_code == 422
    live.benchmark(DATA)
    for item in ("cache", "benchmarks"):
        live.waive(system_id=live.id, item=item)
    assert [live.item(each)["state"] for each in ("cache", "benchmarks")] == ["waived", "waived"]

    faulty(live, "None", 2)

    assert (live.blocking["cache"], live.blocking["benchmarks"]) == ("failed", "missing-evidence")
    assert states(live) == ["granted", "lapsed"]


def test_a_request_is_refused_if_the_finding_is_not_as_it_was_seen(live):
    finding = faulty(live)
    seen = {key: live.site.findings("rule=cache-setting")[0][key] for key in ("severity", "luns", "observed")}
    faulty(live, "ReadWrite")
    assert live.ask(finding_id=finding, seen=seen).status_code == 409

    faulty(live)

    assert live.ask(finding_id=finding, seen=seen).status_code == 201


def test_a_request_is_refused_if_the_gaps_are_not_as_they_were_seen(live):
    gaps = [gap["what"] for gap in live.item("benchmarks")["gaps"]]

    answers = [live.ask(system_id=live.id, item="benchmarks", seen={"gaps": seen}) for seen in (gaps[:1], gaps)]

    assert [answer.status_code for answer in answers] == [409, 201]


def test_a_waiver_of_missing_evidence_ends_once_that_is_supplied(live):
    live.waive(system_id=live.id, item="benchmarks")
    live.waive(system_id=live.id, item="cache")
    live.benchmark()
    live.site.do("PATCH", f"{live.path}/golive", {"allow_metadata": True})
    assert states(live) == ["ended", "ended"]

    faulty(live)

    assert live.blocking["benchmarks"] == "missing-evidence"


def test_it_holds_when_evidence_is_missing_for_fewer_volumes(live):
    live.report(without=["fstab.txt"])
    live.waive(system_id=live.id, item="file-systems")
    del live.machine.mounts["/sybase/PRD/backups"]

    live.report(without=["fstab.txt"])

    assert states(live) == ["granted"]


def test_it_does_not_cover_another_cause_of_blindness(live):
    live.report(without=["mount.txt"])
    live.waive(system_id=live.id, item="cache")

    live.report(without=["sap-folders.json"])

    assert states(live) == ["lapsed"]


def test_a_waived_finding_is_listed_after_the_other_alarms_and_counted_on_its_host(live):
    cached(live.machine, "None", 2, 3, 4)
    live.waive(finding_id=faulty(live, "ReadWrite", 5, 6))

    listed = [(each["severity"], each["mount"]) for each in live.site.findings("rule=cache-setting")]

    assert listed == [("warning", DATA), ("critical", LOG)]
    assert live.site.get("/hosts")["items"][0]["waived"] == 1


def test_a_waiver_of_a_fault_of_the_whole_host_names_its_systems(live):
    live.report(files=live.edited("lsscsi.txt", "state=running", "state=offline"))
    finding = next(each for each in live.site.findings("severity=critical") if not each["sids"])

    assert live.ask(finding_id=finding["id"]).json()["subject"].startswith("PRD prddb01")


def test_a_mail_s_subject_is_short_and_its_text_has_the_rest(live, inbox):
    subject = live.ask(finding_id=faulty(live)).json()["subject"]
    mails(live, inbox)

    mail = next(each for each in inbox.mails if each.subject.startswith("[Waiver"))

    assert mail.subject.startswith(f"[Waiver awaits a decision] PRD prddb01 {LOG}: ") and mail.subject.endswith(" …")
    assert len(mail.subject) <= 110 and subject in " ".join(mail.text.split())


@pytest.mark.parametrize(("is_waived", "why"), [(True, "It is waived."), (False, "It stays open because of earlier")])
def test_the_plan_names_a_critical_finding_that_it_leaves_out(live, is_waived, why):
    finding = faulty(live, "ReadWrite")
    if is_waived:
        live.waive(finding_id=finding)
    files = live.edited("fstab.txt", f"{DATA} xfs defaults", f"{DATA} xfs nobarrier")
    live.report(files=files, without=[] if is_waived else ["imds.json"])

    [host] = live.site.get(live.path)["hosts"]

    left_out = host["plan"]["text"].partition("It leaves out these open findings:\n")[2]
    assert left_out.startswith("- critical: ") and f"({LOG}). {why}" in left_out
