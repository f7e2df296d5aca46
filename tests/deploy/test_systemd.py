import re
import subprocess

import pytest

from diskscape_agent import config, install, units
from diskscape_agent.sampler import files
from tests.deploy.support import BIN, DEPLOY

UNITS = DEPLOY / "systemd"


def analyze(*arguments):
    done = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)
    return done.returncode, (done.stdout + done.stderr).strip()


@pytest.fixture
def folder(tmp_path):
    """The units, with programs that exist here, as `verify` looks for them."""
    for unit in UNITS.iterdir():
        text = unit.read_text().replace("/opt/diskscape/bin", str(BIN)).replace("/usr/bin/python3", f"{BIN}/python3")
        (tmp_path / unit.name).write_text(text)
    return tmp_path


def test_the_agents_units_are_those_that_it_installs():
    folders = ["--config-dir", config.DEFAULT_CONFIG_DIR, "--state-dir", config.DEFAULT_STATE_DIR]
    service = units.service(["/usr/bin/python3", "-I", install.PROGRAM, "push", *folders])

    assert [(UNITS / name).read_text() for name in (units.SERVICE_NAME, units.TIMER_NAME)] == [service, units.TIMER]
    sampler = units.sampler(["/usr/bin/python3", "-IS", install.PROGRAM, "sample", "--folder", files.FOLDER])
    assert (UNITS / units.SAMPLER_NAME).read_text() == sampler


def test_systemd_accepts_every_unit_and_would_notice_a_misspelt_key(folder):
    names = [
        units.SERVICE_NAME,
        units.TIMER_NAME,
        units.SAMPLER_NAME,
        *(f"diskscape@{each}.service" for each in ("serve", "worker", "beat")),
    ]
    verify = ["verify", "--recursive-errors=no", *(folder / name for name in names)]
    assert analyze(*verify) == (0, "")

    unit = folder / "diskscape@.service"
    unit.write_text(unit.read_text().replace("ProtectHome", "ProtectHouse"))
    assert analyze(*verify)[0] != 0


@pytest.mark.parametrize(
    ("name", "most"), [("diskscape@serve.service", 1.5), (units.SERVICE_NAME, 4.5), (units.SAMPLER_NAME, 1.5)]
)
def test_exposure_on_systemds_scale_of_ten(folder, name, most):
    _, said = analyze("security", "--offline=true", folder / name)

    assert float(re.search(r"Overall exposure level for \S+: ([\d.]+)", said)[1]) <= most


def test_the_agent_keeps_the_hosts_view_of_mounts_and_devices():
    keys = re.findall(r"(?m)^(\w+)=", (UNITS / units.SERVICE_NAME).read_text())
    own_view = r"Private|Protect|Proc|Mount|Bind|Device|Root|Dynamic|TemporaryFileSystem|.*(Paths|Directory)$"

    assert "NoNewPrivileges" in keys and [key for key in keys if re.match(own_view, key)] == []


def test_the_sampler_has_no_rights_and_no_network_but_follows_the_hosts_mounts_and_sees_its_links():
    settings = dict(re.findall(r"(?m)^(\w+)=(.*)", (UNITS / units.SAMPLER_NAME).read_text()))

    assert [settings[key] for key in ("DynamicUser", "CapabilityBoundingSet", "PrivateNetwork")] == ["yes", "", "yes"]
    assert f"/var/lib/{settings['StateDirectory']}" == files.FOLDER and settings["ProtectHome"] == "read-only"
    assert not settings.keys() & {"MountFlags", "PrivateDevices", "ProcSubset", "ProtectHostname", "InaccessiblePaths"}
