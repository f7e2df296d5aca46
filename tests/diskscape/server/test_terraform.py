import json
import logging
import threading

import pytest
import uvicorn
from sqlalchemy import event, update

from diskscape.demo import outputs
from diskscape.demo.terraform import plan_of, resource_change, resources_of
from diskscape.server.db.hosts import Host
from diskscape.server.serve import Address, listen
from diskscape.server.terraform import service
from tests.support.judging import DATA, LOG, ase
from tests.support.processes import Installation
from tests.support.rule_checks import hana_on_netapp
from tests.support.site import START
from tests.support.waiting import wait_for

WRITE_CACHE = {"lun6": {"caching": "ReadWrite"}}


def check(site, *resources, token=None):
    answer = site.call("POST", "/terraform/checks", plan_of(*resources), role="viewer", token=token)
    assert answer.is_success, answer.text
    assert "made-up-secret" not in answer.text
    return answer.json()["change"]


def test_a_plan_is_checked_against_the_hosts_that_it_touches_and_leaves_no_trace(site, monkeypatch, caplog):
    touched, untouched, on_netapp = ase(), ase("qasdb01", "QAS"), hana_on_netapp()
    host_id, *_ = map(site.report, (touched, untouched, on_netapp))
    site.do("PATCH", f"/hosts/{host_id}", {"landscape": "emea"})
    limited = site.do("POST", "/tokens", {"name": "ci", "role": "viewer", "landscapes": ["default"]})["secret"]
    resources = [*resources_of(touched, WRITE_CACHE), *resources_of(untouched, {})]
    site.token("viewer")
    loaded, statements, load = [], [], service.current_input
    monkeypatch.setattr(service, "current_input", lambda *args: loaded.append(args[2].host.name) or load(*args))
    event.listen(site.runtime.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))

    with caplog.at_level(logging.DEBUG, "diskscape"):
        found = check(site, *resources)

    assert (found["result"], found["hosts"], loaded) == ("critical", ["prddb01"], ["prddb01"])
    assert (found["opens"][0]["sids"], found["opens"][0]["volume"]) == (["PRD"], LOG)
    assert not [each for each in statements if each.split()[0] in ("INSERT", "UPDATE", "DELETE")]
    assert "made-up-secret" not in caplog.text and "prddb01_lun6" not in caplog.text

    # Outside the caller's landscapes, a host is like one that does not exist.
    stranger = json.loads(
        json.dumps(check(site, *resources_of(ase("nowhere"), WRITE_CACHE))).replace("nowhere", "prddb01")
    )
    assert check(site, *resources, token=limited) == stranger and stranger["result"] == "unrelated"

    # Another state may own the VM and the attachment.
    [disk] = (each for each in resources_of(touched, {"disk3": None}) if each["name"].endswith("disk3"))
    share = next(iter(on_netapp.shares.values()))
    before = {"id": "a", "volume_path": share.name, "mount_ip_addresses": [share.address]}
    both = disk, resource_change("azurerm_netapp_volume", "shared", before, None)
    assert [each["volumes"] for each in check(site, *both)["losses"]] == [["/hana/shared"], [DATA]]
    assert [each["host"] for each in check(site, *both, token=limited)["losses"]] == ["hdbdb01"]

    harmless = resources_of(untouched, {"lun8": {"caching": "ReadOnly"}})
    assert check(site, *harmless)["result"] == "passed"
    site.wait(days=2)
    imported = check(site, *harmless)
    assert (imported["result"], "latest report is from" in imported["notes"][-1]["text"]) == ("passed", True)
    with site.runtime.transaction() as db:
        db.execute(update(Host).values(heard_at=START))
    assert [each["code"] for each in check(site, *harmless)["unknown"]] == ["host-outdated"]

    state = site.call("POST", "/terraform/checks", {"format_version": "1.0", "values": "made-up-secret"})
    assert (state.status_code, "Terraform state" in state.text, "made-up-secret" in state.text) == (422, True, False)


@pytest.fixture
def url(site):
    with listen(Address("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(site.app, log_level="error"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_the_command_sends_no_secret_and_agrees_with_the_offline_check(site, url, tmp_path, monkeypatch):
    machine, capture, file = ase(), tmp_path / "capture", tmp_path / "plan.json"
    site.report(machine)
    capture.mkdir()
    for name, text in outputs.capture(machine).items():
        (capture / name).write_text(text)
    file.write_text(json.dumps(plan_of(*resources_of(machine, WRITE_CACHE))), encoding="utf-16")
    bodies, check_plan, run = [], service.check_plan, Installation(tmp_path).run
    monkeypatch.setattr(service, "check_plan", lambda caller, body: bodies.append(body) or check_plan(caller, body))

    remote = run("check", "--terraform", file, "--server", url, "--token", site.token("viewer"), "--format", "markdown")
    offline = run("check", capture, "--terraform", file, "--format", "markdown")

    assert (remote.returncode, offline.returncode, remote.stdout) == (2, 2, offline.stdout)
    assert remote.stdout.startswith("## Diskscape: CRITICAL") and b"made-up-secret" not in bodies[0]
