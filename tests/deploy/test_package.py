"""A wheel built from a clean checkout gives a whole server, with only the declared dependencies beside it."""

import json
import re
import shutil
import sys
import zipfile
from datetime import UTC, datetime

import pytest

from diskscape.demo import outputs
from diskscape.server.dashboard import agent_zipapp
from tests.deploy.support import PROJECT, run
from tests.support import processes
from tests.support.inbox import Inbox
from tests.support.judging import ase, cached
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree, without the built dashboard or anything else that git ignores."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PROJECT).split("\0"):
        if (PROJECT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    pins = re.findall(r"(?m)^\S+==[^\\\n]+", (PROJECT / "requirements.lock").read_text())
    (folder / "constraints.txt").write_text("\n".join(pins))
    return folder


def wheel_of(clone, folder):
    """`build` makes the wheel of the source archive, so both are tried."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, clone)
    [wheel] = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert len(names) == len(set(names)) and not [name for name in names if re.search("__pycache__|^tests/", name)]
    return wheel


def test_the_installed_package_serves_judges_and_mails(clone, environment, tmp_path, monkeypatch):
    pip = environment / "bin/pip"
    # Compiling every module of every dependency would take longer than installing them.
    run(pip, "install", "--no-compile", "-c", environment / "constraints.txt", wheel_of(clone, tmp_path / "dist"))
    monkeypatch.setattr(processes, "PROGRAM", environment / "bin/diskscape")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("PYTHONTZPATH", "")  # As on a minimal host, which has no time zones of its own.
    machine = cached(ase(), "ReadWrite", 6)

    with Inbox() as inbox, processes.Installation(tmp_path, **inbox.settings(alert_group_seconds=0)) as site:
        site.serve()
        api = site.client()
        script = re.search(r'src="(/assets/[^"]+\.js)"', api.get(site.url).text)[1]
        assert "javascript" in api.get(site.url + script).headers["Content-Type"]
        assert api.get(f"{site.url}/diskscape-agent.pyz").content == agent_zipapp()

        assert api.post("/reports", json=outputs.report(machine, datetime.now(UTC))).status_code == 201
        assert "az vm update" in wait_for(lambda: inbox.mails)[0].text
        [system] = api.get("/systems").json()["items"]
        assert api.get(f"/systems/{system['id']}/checklist.pdf").content.startswith(b"%PDF")

        limits = site.run("explain", "--disks", "1xP30", "--iops", "5000", "--block-size", "8k", "--format", "json")
        assert json.loads(limits.stdout)["limits"] == ["disk-iops"]
    assert run(environment / "bin/diskscape-agent", "--version").startswith("diskscape-agent ")
