"""The Ansible role and the cloud-init example, against a real server and a folder that stands for the host."""

import json
import os
import re
import ssl
import sys
from pathlib import Path

import pytest
import yaml

from diskscape.demo.certificate import write_certificate
from diskscape_agent.install import PROGRAM
from tests.deploy.support import DEPLOY, run, tool
from tests.support.forked import ForkedInstallation


@pytest.fixture
def root(tmp_path):
    """It has no systemd and no Azure asset tag, so the agent starts no timer and asks no metadata service."""
    name = tmp_path / "root/proc/sys/kernel/hostname"
    name.parent.mkdir(parents=True)
    name.write_text("sap01\n")
    return tmp_path / "root"


@pytest.fixture
def ansible(tmp_path):
    folder = tool("ansible/bin")
    environment = {"PATH": f"{folder}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8", "HOME": str(tmp_path)}
    environment |= {"ANSIBLE_REMOTE_TEMP": str(tmp_path / "remote"), "ANSIBLE_PIPELINING": "1"}
    return {"cwd": DEPLOY / "ansible", "env": environment}


def test_the_role_passes_ansible_lint(ansible):
    assert run("ansible-lint", "--offline", "--strict", "--profile", "production", **ansible) == ""


def test_the_role_enrols_upgrades_and_uninstalls_and_changes_only_what_it_must(ansible, root, tmp_path):
    certificate, key = write_certificate(tmp_path)
    with ForkedInstallation(tmp_path) as site:
        site.url = site.url.replace("http:", "https:")
        site.serve("--tls-cert", certificate, "--tls-key", key)
        api = site.client(verify=ssl.create_default_context(cafile=certificate))
        token = api.post("/enrolment-tokens", json={"name": "rollout"}).json()["secret"]

        def play(*options, **more):
            variables = {"server": site.url, "ca_file": str(certificate), "root": str(root)}
            extra = {f"diskscape_agent_{name}": value for name, value in (variables | more).items()}
            extra |= {"ansible_become": False, "ansible_python_interpreter": sys.executable}
            command = ["ansible-playbook", "-vvv", "-i", "localhost,", "-c", "local", "-e", json.dumps(extra), *options]
            return run(*command, "agents.yml", **ansible)

        def changes(said):
            return int(re.search(r"changed=(\d+) +unreachable", said)[1])

        with pytest.raises(AssertionError, match="unknown, expired or revoked"):
            play(token="dse_wrong")
        ansible["env"]["DISKSCAPE_ENROLMENT_TOKEN"] = token
        said = play()
        assert changes(said) == 1 and token not in said
        assert [host["name"] for host in api.get("/hosts").json()["items"]] == ["sap01"]
        del ansible["env"]["DISKSCAPE_ENROLMENT_TOKEN"]
        assert changes(play()) == 0

        program = root / PROGRAM[1:]
        current = program.read_bytes()
        program.write_bytes(b"an earlier agent")
        assert (changes(play("--check")), program.read_bytes()) == (1, b"an earlier agent")
        assert (changes(play()), program.read_bytes()) == (1, current)

        assert changes(play(sampler=False)) == 1 and (root / "etc/diskscape-agent/no-sampler").exists()

        assert changes(play(state="absent")) == 1
        assert list(root.rglob("*diskscape*")) == []


def test_the_cloud_init_example_enrols_and_leaves_no_token_behind(root, tmp_path):
    text = (DEPLOY / "cloud-init/agent.yaml").read_text()
    assert text.startswith("#cloud-config\n")
    with ForkedInstallation(tmp_path) as site:
        site.serve()
        api = site.client()
        token = api.post("/enrolment-tokens", json={"name": "rollout"}).json()["secret"]
        text = text.replace("https://diskscape.example.com", site.url).replace("ENROLMENT_TOKEN", token)
        example = yaml.safe_load(text.replace("/run/", f"{root}/run/"))
        [file], [script] = example.pop("write_files"), example.pop("runcmd")
        assert (example, file["permissions"]) == ({}, "0600")
        Path(file["path"]).parent.mkdir(parents=True)
        Path(file["path"]).write_text(file["content"])

        on_this_root = f'sh() {{ command sh "$@" --root {root}; }}'
        run("sh", "-c", f"{on_this_root}\n{script}", env={"PATH": os.environ["PATH"]})

        assert [host["name"] for host in api.get("/hosts").json()["items"]] == ["sap01"]
        assert list((root / "run").iterdir()) == []
