"""Upgrades the large installation that each release wrote, and compares its answers with those of the release."""

import gzip
import json
import uuid
from contextlib import closing
from dataclasses import dataclass, field

import pytest

from diskscape.core.history.seal import verify
from diskscape.server.db.golive import GoLive
from diskscape.server.judging.tasks import owe_judging_after_upgrade
from diskscape.server.operations.backup import file as backup_file
from diskscape.server.operations.backup.restoring import restore
from diskscape.server.settings import GivenSettings
from tests.releases import machines
from tests.releases.answers import SUBJECTS, answers, get, items
from tests.releases.databases import RELEASES, assert_schema_is_current, load_release
from tests.releases.landscape import mail_settings
from tests.releases.populate import reopen
from tests.support.inbox import Inbox
from tests.support.site import Site

LARGE = sorted(path.parent.name for path in RELEASES.glob("*/facts.json.gz"))
STAGES = ("migrated", "judged again", "reported again")
# Today's rules lack essential evidence on these, of shares, ASM disks or disk types, that the release did not ask for.
NOW_IN_DOUBT = ("NFS", "ORA", "G09", "G10", "G11", "G12", "OLD")
# On these, more rules lack the evidence whose loss was waived.
WITH_WIDER_GAPS = ("G01", "G02", "G13", "G16")
# Its log is in memory, which the release took for a gap in the evidence.
NOW_FAULTY = "G07"


@dataclass
class Upgraded:
    """The answers are taken before any test runs. A test that changes the site has a system to itself."""

    site: Site
    inbox: Inbox
    facts: dict
    answers: dict = field(default_factory=dict)
    mailed: list = field(default_factory=list)

    def system(self, name):
        return get(self.site, f"/systems/{self.facts['systems'][name]}")

    def gate(self, name):
        return get(self.site, f"/systems/{self.facts['systems'][name]}/gate")

    def rules(self, name):
        return [finding["rule"] for host in self.system(name)["hosts"] for finding in host["findings"]]

    def settle(self):
        """Long enough for alerts to be grouped and sent."""
        self.site.work()
        for _ in range(2):
            self.site.wait(minutes=1)

    def report(self, host_id, change=lambda files: {}):
        """What the release's agent last sent, with the credential that it has."""
        site, evidence = self.site, get(self.site, f"/hosts/{host_id}/evidence")
        body = {key: evidence[key] for key in ("agent_version", "errors")} | {
            "format": 1,
            "report_id": str(uuid.uuid4()),
            "hostname": evidence["files"]["hostname.txt"].strip(),
            "collected_at": site.now.isoformat(),
            "files": evidence["files"] | change(evidence["files"]),
        }
        site.do("POST", "/reports", body, token=self.facts["agents"][str(host_id)])

    def change(self, name, change=lambda files: {}):
        self.site.wait(seconds=1)
        for host in self.system(name)["hosts"]:
            self.report(host["id"], change)


def facts_of(release, source):
    return json.loads(gzip.decompress((RELEASES / release / "facts.json.gz").read_bytes()))[source]


@pytest.fixture(
    scope="module",
    params=[(release, source) for release in LARGE for source in ("sqlite", "postgresql")],
    ids="-".join,
)
def upgraded(request, tmp_path_factory):
    (release, source), database = request.param, {"data_dir": tmp_path_factory.mktemp("upgraded")}
    if source == "postgresql":
        database["database_url"] = request.getfixturevalue("postgres").new_database()
    load_release(release, **database)
    facts = facts_of(release, source)

    with Inbox() as inbox, closing(reopen(facts, **mail_settings(inbox), **database)) as site:
        upgraded, known = Upgraded(site, inbox, facts), facts["known"]
        upgraded.answers["migrated"] = answers(site, **known)

        with site.runtime.transaction() as db:
            owe_judging_after_upgrade(db, site.now)
        upgraded.settle()
        upgraded.answers["judged again"] = answers(site, **known)

        for host_id in facts["agents"].keys() - map(str, facts["quiet_hosts"]):
            upgraded.report(host_id)
        upgraded.settle()
        upgraded.answers["reported again"] = answers(site, **known)
        upgraded.mailed = inbox.subjects
        yield upgraded


def test_a_large_installation_is_kept():
    assert LARGE


@pytest.mark.parametrize("release", LARGE)
def test_its_backup_answers_as_the_release_did(release, tmp_path):
    with (RELEASES / release / "sqlite.backup").open("rb") as stream:
        restore(GivenSettings(data_dir=tmp_path), backup_file.read(stream), replace=False)
    facts = facts_of(release, "sqlite")

    with Inbox() as inbox, closing(reopen(facts, **mail_settings(inbox), data_dir=tmp_path)) as site:
        assert_schema_is_current(site.runtime.engine)
        assert answers(site, **facts["known"]) == facts["answers"]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_it_answers_as_the_release_did(upgraded, subject):
    expected = upgraded.facts["answers"][subject]

    assert upgraded.answers["migrated"][subject] == expected != {}
    for stage in STAGES[1:]:
        found = upgraded.answers[stage][subject]
        assert found.keys() >= expected.keys(), stage
        for key in found:
            if not is_judged_anew(upgraded, subject, key, found[key]):
                assert found[key] == expected.get(key), f"{stage}: {subject} {key}"


def is_judged_anew(upgraded, subject, key, answer):
    released = upgraded.facts["answers"]
    systems = {upgraded.facts["systems"][name] for name in (*NOW_IN_DOUBT, *WITH_WIDER_GAPS, NOW_FAULTY)}
    hosts = {int(it) for it, host in released["hosts"].items() if systems & {each["id"] for each in host["systems"]}}
    match subject:
        case "systems" | "checklists" | "gates":
            return int(key) in systems
        case "hosts" | "timelines" | "snapshots":
            return int(key) in hosts
        case "findings":
            return answer["host_id"] in hosts
        case "waivers":
            finding = released["findings"].get(str(answer["finding_id"]))
            return finding["host_id"] in hosts if finding else answer["system_id"] in systems
    return subject == "outbox" and key not in released["outbox"]


def test_used_space_keeps_its_points_and_its_growth(upgraded):
    def outline(volume):
        """A new report moves the steps of the chart, and so the points in between."""
        first_day = volume["points"][0]["at"][:10]
        return first_day, max(point["used"] for point in volume["points"]), volume["grows"]

    for host, volumes in upgraded.facts["answers"]["space"].items():
        assert upgraded.answers["migrated"]["space"][host] == volumes, host
        for stage in STAGES:
            found = upgraded.answers[stage]["space"][host]
            assert [outline(found[mount]) for mount in volumes] == [*map(outline, volumes.values())], (stage, host)


def test_a_gate_shuts_only_for_an_essential_doubt_or_a_new_fault_and_never_as_drift(upgraded):
    in_doubt = {upgraded.facts["systems"][name] for name in (*NOW_IN_DOUBT, NOW_FAULTY)}
    for stage in STAGES[1:]:
        gates = {int(system): gate for system, gate in upgraded.answers[stage]["gates"].items()}
        assert {system for system in gates if gates[system]["open"]} == {*upgraded.facts["open_gates"]} - in_doubt
        assert not any(gates[system]["changed"] for system in in_doubt)


def test_a_finding_that_is_now_that_of_a_disk_group_is_newly_found_and_the_old_one_is_not_resolved(upgraded):
    answers, system = upgraded.answers["reported again"], upgraded.facts["systems"]["ORA"]
    [host] = [each["id"] for each in upgraded.system("ORA")["hosts"]]
    events = [it["events"][-1] for it in answers["findings"].values() if it["host_id"] == host]

    assert [(it["kind"], it["severity"]) for it in events if it["cause"] == "upgrade"] == [
        ("withdrawn", "warning"),
        ("opened", "critical"),
    ]
    assert answers["gates"][str(system)]["stage"] == "newly-found"


def test_a_log_in_memory_is_newly_found(upgraded):
    assert upgraded.rules(NOW_FAULTY) == ["disk-type"]
    assert upgraded.gate(NOW_FAULTY)["stage"] == "newly-found"


def test_only_what_is_new_is_mailed(upgraded):
    lapsed = [subject for subject in upgraded.mailed if subject.startswith("[Waiver no longer valid]")]

    assert [subject for subject in upgraded.mailed if subject not in lapsed] == [
        "[Critical] Diskscape upgraded: 2 critical in G07, ORA"
    ]
    assert {subject.split()[4].rstrip(",") for subject in lapsed} <= {*NOW_IN_DOUBT}
    # These lack what they lacked before, though the rule now names the volumes for which it does.
    assert [each for each in lapsed if each.split("] ")[1].startswith(("G09, Disk", "G11, Disk", "G12, Disk"))] == []


def test_the_schema_is_that_of_the_models(upgraded):
    assert_schema_is_current(upgraded.site.runtime.engine)


def test_the_work_that_was_owed_is_done(upgraded):
    assert upgraded.site.status("NEW") == "ok"
    assert [
        host for host in upgraded.facts["known"]["hosts"] if get(upgraded.site, f"/hosts/{host}")["judging_owed"]
    ] == []


def test_every_record_verifies_and_prints(upgraded):
    for signoff, expected in upgraded.facts["answers"]["records"].items():
        result = verify(get(upgraded.site, f"/signoffs/{signoff}/record.json"))

        assert (result.digest_holds, result.seal_holds, result.seal) == (True, True, expected["seal"])
        assert upgraded.site.call("GET", f"/signoffs/{signoff}/record.pdf").content.startswith(b"%PDF")


def test_the_other_pages_and_the_exports_open(upgraded):
    site, systems = upgraded.site, upgraded.facts["systems"]
    paths = ["/landscape", "/golives", "/not-evaluated", "/audit", "/alerts/windows", "/policy/versions", "/azure"]
    paths += [f"/exports/{name}.csv" for name in ("findings", "system-disks", "host-disks", "audit")]
    paths += [f"/systems/{system}" for system in systems.values()]
    paths += [f"/systems/{systems[name]}/comparison" for name in ("REP", "CLU")]
    paths += [f"/systems/{systems['HDB']}/checklist.pdf"]
    paths += [f"/history/difference?system_id={systems['HDB']}&since=2026-03-01T00:00:00Z"]

    assert [path for path in paths if not site.call("GET", path).is_success] == []
    for message in upgraded.facts["answers"]["outbox"]:
        assert get(site, f"/alerts/messages/{message}")["text"]


def replacing(name, old, new):
    return lambda files: {name: files[name].replace(old, new)}


def test_errors_that_had_grown_once_are_a_finding_when_they_grow_again(upgraded):
    assert upgraded.rules("ER2") == []

    upgraded.change("ER2", replacing("lsscsi.txt", "ioerr_cnt=0x9", "ioerr_cnt=0x20"))

    assert upgraded.rules("ER2") == ["device-errors"]


def test_a_difference_between_replicas_that_was_seen_once_is_a_finding_the_second_time(upgraded):
    assert upgraded.rules("RE2") == []

    upgraded.site.wait(seconds=1)
    upgraded.report(upgraded.system("RE2")["hosts"][-1]["id"])

    assert upgraded.rules("RE2") == ["replica-mismatch"]


def test_a_volume_that_only_the_release_saw_is_missed(upgraded):
    host = machines.unmount(machines.two_data_volumes("VA2"), "/sybase/VA2/sapdata_2")

    upgraded.change("VA2", lambda files: {name: host.text(name) for name in files})

    assert "volume-vanished" in upgraded.rules("VA2")


def test_the_end_of_a_finding_is_mailed_as_a_reply_to_the_mail_of_the_release(upgraded):
    sent = {message["message_id"] for message in upgraded.facts["answers"]["outbox"].values()}
    host = machines.two_data_volumes("VAN")

    upgraded.change("VAN", lambda files: {name: host.text(name) for name in files})
    upgraded.settle()

    assert upgraded.rules("VAN") == []
    assert [mail for mail in upgraded.inbox.mails if "vandb01" in mail.text and mail.headers["In-Reply-To"] in sent]


def test_a_change_after_the_upgrade_closes_the_gate(upgraded):
    upgraded.change("CLO", replacing("imds.json", "Standard_E64ds_v5", "Standard_E48ds_v5"))

    gate = upgraded.gate("CLO")
    assert (gate["open"], gate["stage"]) == (False, "changed") and "Standard_E48ds_v5" in " ".join(gate["changes"])


def test_the_waiver_of_a_gap_covers_no_other_gap(upgraded):
    """Before, a folder of the database could not be listed. Now the one above it cannot."""
    listing = machines.small("G08").unreadable("/sapdb").text("sap-folders.json")

    upgraded.change("G08", lambda _: {"sap-folders.json": listing})

    assert not upgraded.gate("G08")["open"]


@pytest.mark.parametrize("name", ["SUB", "UNS"])
def test_a_system_that_was_ready_can_be_signed(upgraded, name):
    site, path, tokens = upgraded.site, f"/systems/{upgraded.facts['systems'][name]}", upgraded.facts["tokens"]
    checklist = get(site, f"{path}/checklist")
    if checklist["stage"] != "submitted" or checklist["changed_since_submission"]:
        site.do("POST", f"{path}/submissions", {"digest": checklist["digest"]}, token=tokens["operator"])

    site.do("POST", f"{path}/signoffs", {"digest": checklist["digest"]}, token=tokens["approver"])

    assert upgraded.gate(name)["open"]


def test_landscapes_that_differ_only_in_case_are_merged(upgraded):
    assert len({upgraded.system(name)["landscape"] for name in ("Default/DF1", "default/DF2", "PRD")}) == 1


def test_landscapes_that_hold_the_same_sid_stay_apart(upgraded):
    upper, lower = (
        {upgraded.system(name)["landscape"] for name in names}
        for names in (("Prod/ERP", "Prod/BW1"), ("prod/ERP", "prod/CRM"))
    )

    assert len(upper) == len(lower) == 1 and upper.pop().casefold() != lower.pop().casefold()
    assert len(items(upgraded.site, "/systems?sid=ERP")) == 2


@pytest.mark.parametrize("name", ["Default/DF1", "default/DF2", "Prod/ERP", "prod/ERP"])
def test_an_enrolment_token_still_leads_to_the_landscape_of_its_systems(upgraded, name):
    token, number = upgraded.facts["enrolment_tokens"][name.partition("/")[0]], upgraded.facts["systems"][name]

    host = upgraded.site.do(
        "POST", "/enrolments", {"hostname": f"new{number}", "secret": f"dsa_{number:n>43}"}, token=token
    )

    assert host["landscape"] == upgraded.system(name)["landscape"]


def test_the_policy_is_still_one_that_can_be_saved(upgraded):
    text = get(upgraded.site, "/policy")["text"]

    assert upgraded.site.call("POST", "/policy/preview", {"text": text, "validate_only": True}).is_success


def test_spellings_with_no_sid_in_common_are_merged_and_the_younger_of_the_others_is_renamed(upgraded):
    site = upgraded.site
    expected = {"Default/DF1": "default", "default/DF2": "default", "Prod/ERP": "Prod", "prod/ERP": "prod-2"}

    assert {name: upgraded.system(name)["landscape"] for name in expected} == expected
    assert get(site, "/landscape")["landscapes"] == ["default", "Prod", "prod-2"]
    assert [each["id"] for each in items(site, "/systems?sid=ERP&landscape=PROD-2")] == [
        upgraded.system("prod/ERP")["id"]
    ]
    assert sorted((each["action"], each["target"]) for each in items(site, "/audit") if each["actor"] == "upgrade") == [
        ("landscape.merge", "Default"),
        ("landscape.rename", "prod"),
        ("policy.rewrite", "version 1"),
    ]


@pytest.mark.parametrize("name", ["Default/DF1", "default/DF2", "Prod/ERP", "prod/ERP"])
def test_what_was_signed_follows_its_landscape(upgraded, name):
    system = upgraded.system(name)

    with upgraded.site.runtime.reading() as db:
        assert db.get(GoLive, system["id"]).baseline["system"]["landscape"] == system["landscape"]
