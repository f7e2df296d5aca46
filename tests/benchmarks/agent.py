"""The agent's and the sampler's memory and CPU on a host with 32 disks, against node_exporter.

The agent is the real file, pushing over TLS to a receiver on loopback. The host is a folder with a sysfs tree, and its
lsblk, lvs and other commands are scripts that print prepared output, so they cost less than the real ones would.
The sampler runs for a minute, on counters that all keep changing, and its CPU time is scaled to an hour. Each report
carries 15 minutes of samples. node_exporter reads this machine, however few disks it has.
"""

import contextlib
import gzip
import json
import random
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil

from diskscape.demo import layouts
from diskscape.demo.certificate import write_certificate
from diskscape.demo.machine import Machine
from diskscape.demo.sampler_file import sampler_file
from diskscape.server.dashboard import agent_zipapp
from diskscape_agent import config
from diskscape_agent.sampler.files import CURRENT, FOLDER
from tests.support.agent_host import AgentHost
from tests.support.waiting import free_port, listens, wait_for

DISKS = 32
RUNS_PER_HOUR, SCRAPES_PER_HOUR = 4, 240
MOST_BYTES, SAMPLERS_MOST_BYTES = 30e6, 15e6
SCRAPES_TO_WARM_UP, SCRAPES_MEASURED = 50, 8
VOLUMES = 20
SAMPLES_PER_HOUR, SAMPLES_MEASURED = 360, 6  # The sampler looks up the LUNs at every sixth.

_SYSFS = {
    "size": "2147483648",
    "device/vendor": "Msft",
    "device/model": "Virtual Disk",
    "device/timeout": "300",
    "device/queue_depth": "2048",
    "device/state": "running",
    "queue/scheduler": "[none] mq-deadline",
    "queue/io_timeout": "300000",
    "queue/logical_block_size": "512",
    "queue/physical_block_size": "4096",
}
_VMBUS = "sys/devices/LNXSYSTM:00/LNXSYBUS:00/PNP0A03:00/device:07/VMBUS:01/f8b3781b-1e82-4818-a1c3-63d806ec15bb"


def measure() -> list[tuple[str, str, str, bool]]:
    with tempfile.TemporaryDirectory() as name, _enrolled_host(Path(name)) as (push, root, reports):
        runs = [_timed(push, root) for _ in range(RUNS_PER_HOUR)]
        together = _peak_of_tree(push, root)
        sampling, sampler_bytes = _sampler([*push[:3], "sample", "--root", root], root)
    assert len(reports) == RUNS_PER_HOUR + 1 and not reports[0]["errors"], reports[0]["errors"]
    assert len(json.loads(reports[0]["files"]["sysfs.json"])["devices"]) >= DISKS
    assert all(report["files"]["io/samples.txt"].count(";") == 90 for report in reports)
    seconds, largest = sum(run[0] for run in runs), max(run[1] for run in runs)
    exporter = _node_exporter_seconds()
    return [
        (
            f"Agent on a host with {DISKS} disks: peak memory",
            "under 30 MB",
            f"{largest / 1e6:.1f} MB resident; {together / 1e6:.1f} MB with its children, shared pages counted once",
            max(largest, together) < MOST_BYTES,
        ),
        (
            f"Sampler on a host with {DISKS} disks: peak memory",
            "under 15 MB",
            f"{sampler_bytes / 1e6:.1f} MB resident",
            sampler_bytes < SAMPLERS_MOST_BYTES,
        ),
        (
            "Sampler and agent: CPU per hour, child commands included, against node_exporter scraped every 15 s",
            "lower",
            f"{sampling:.2f} s and {seconds:.2f} s against {exporter:.2f} s ({(sampling + seconds) / exporter:.0%})",
            sampling + seconds < exporter,
        ),
    ]


@contextlib.contextmanager
def _enrolled_host(folder):
    machine = layouts.ase(Machine("bigdb01", "Standard_M128s"), "PRD", data_volumes=13, stripes=2)
    assert len(machine.disks) == DISKS
    root = folder / "root"
    certificate, key = write_certificate(folder)
    with contextlib.closing(AgentHost(root, machine)) as host, _receiver(certificate, key) as (url, reports):
        _add_what_the_agent_also_reads(root)
        (folder / "agent.pyz").write_bytes(agent_zipapp())
        # With the system's CAs too, since loading them is a good part of a real run.
        trusted = certificate.read_text() + Path(ssl.get_default_verify_paths().cafile).read_text()
        imds = f"http://127.0.0.1:{host.metadata.server_port}"
        enrolment = config.Config(url, "dsa_benchmark", trusted, None, imds, machine.vm_id)
        config.save(str(root / "etc/diskscape-agent"), config.ACTIVE, enrolment)
        # -S leaves out the start-up hooks of this checkout's packages, which a host does not have.
        yield [sys.executable, "-IS", folder / "agent.pyz", "push", "--root", root], root, reports


def _add_what_the_agent_also_reads(root):
    names = [disk["name"] for disk in json.loads((root / "lsblk.json").read_text())["blockdevices"]]
    volumes = [{"pv_name": f"/dev/{name}", "vg_name": "vg", "pv_size": str(1 << 40)} for name in names]
    files = {
        "proc/uptime": "100.00 180.00",
        "pvs.json": json.dumps({"report": [{"pv": volumes}]}),
        "bin/pvs": f"#!/bin/sh\nexec /bin/cat '{root}/pvs.json'",
        "sys/class/net/eth0/address": "00:0d:3a:00:00:01",
        f"{_VMBUS}/device_id": f"{{{Path(_VMBUS).name}}}",
    }
    files |= {f"sys/block/dm-{number}/dm/name": f"vg{number}-lv" for number in range(VOLUMES)}
    (root / "sys/block").mkdir()
    for lun, name in enumerate(names):
        path = f"{_VMBUS}/host1/target1:0:0/1:0:0:{lun}/block/{name}"
        files |= {f"{path}/{attribute}": value for attribute, value in _SYSFS.items()}
        (root / "sys/block" / name).symlink_to(f"../{path.removeprefix('sys/')}")
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text + "\n")
    (root / "bin/pvs").chmod(0o755)


@contextlib.contextmanager
def _receiver(certificate, key):
    reports = []

    class Receipts(BaseHTTPRequestHandler):
        def do_POST(self):
            reports.append(json.loads(gzip.decompress(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(201)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            """The figures are the only output."""

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Receipts) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}", reports
        finally:
            server.shutdown()


def _leave_samples(root):
    devices, noise = {path.name: "" for path in (root / "sys/block").iterdir()}, random.Random(1)
    rows = [[tuple(noise.randrange(100_000) for _ in range(6)) for _ in devices] for _ in range(90)]
    folder = root / FOLDER[1:]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CURRENT).write_text(sampler_file("bigdb01", devices, datetime.now(UTC), rows))


def _sampler(command, root):
    """CPU seconds an hour, without its start, and its peak bytes."""
    names, file = sorted(path.name for path in (root / "sys/block").iterdir()), root / FOLDER[1:] / CURRENT
    links = root / "dev/disk/azure/scsi1"
    links.mkdir(parents=True, exist_ok=True)
    for lun, name in enumerate(name for name in names if name.startswith("sd")):
        (links / f"lun{lun}").unlink(missing_ok=True)
        (links / f"lun{lun}").symlink_to(f"../../../{name}")

    def count_on():
        counters = f" {round(time.monotonic() * 10_000)}" * 17
        (root / "proc/next").write_text("".join(f"   8 {n} {name}{counters}\n" for n, name in enumerate(names)))
        (root / "proc/next").replace(root / "proc/diskstats")

    def seconds_after(samples):
        while not file.exists() or file.read_text().count(";") < samples:
            assert sampler.poll() is None
            count_on()
            time.sleep(1)
        return _cpu_seconds(sampler.pid)

    count_on()
    (root / "proc/self").mkdir(exist_ok=True)
    (root / "proc/self/mountstats").write_bytes(
        (Path(__file__).parents[1] / "fixtures/load/mountstats.txt").read_bytes()
    )
    with subprocess.Popen([*command, "--folder", file.parent]) as sampler:
        try:
            began, ended = seconds_after(1), seconds_after(1 + SAMPLES_MEASURED)
            kib = Path(f"/proc/{sampler.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        finally:
            sampler.terminate()
    return (ended - began) * SAMPLES_PER_HOUR / SAMPLES_MEASURED, int(kib) * 1024


def _timed(push, root):
    """CPU seconds and the largest process's bytes. A direct child would inherit this process's peak, hence GNU time."""
    _leave_samples(root)
    command = ["/usr/bin/time", "--format", "%U %S %M", *push]
    done = subprocess.run(command, env={"PATH": str(root / "bin")}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    user, system, kib = map(float, done.stderr.split()[-3:])
    return user + system, kib * 1024


def _peak_of_tree(push, root):
    """Sampled: all that the agent has resident, and what its children do not share with it."""
    _leave_samples(root)
    peak = 0
    with psutil.Popen(push, env={"PATH": str(root / "bin")}, stdout=subprocess.DEVNULL) as agent:
        while agent.poll() is None:
            with contextlib.suppress(psutil.Error):
                # A child's child is a vfork of it until it runs its command, and would count twice.
                children = [child for child in agent.children(recursive=True) if not _is_vforked(child, agent)]
                peak = max(peak, agent.memory_info().rss + sum(child.memory_full_info().uss for child in children))
            time.sleep(0.001)
    return peak


def _is_vforked(child, agent):
    return child.ppid() != agent.pid and child.exe() == agent.exe()


def _node_exporter_seconds():
    """An hour's, from scrapes at their real pace. As for the sampler, a pause leaves the CPU's caches cold."""
    port = free_port()
    command = ["prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{port}", "--no-collector.systemd"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"http://127.0.0.1:{port}/metrics", headers={"Accept-Encoding": "gzip"})

    def seconds_after(scrapes, pause):
        for _ in range(scrapes):
            time.sleep(pause)
            with opener.open(request) as response:
                assert b"node_cpu_seconds_total" in gzip.decompress(response.read())
        return _cpu_seconds(exporter.pid)

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as exporter:
        try:
            wait_for(lambda: listens(port))
            began, ended = (
                seconds_after(SCRAPES_TO_WARM_UP, 0),
                seconds_after(SCRAPES_MEASURED, 3600 / SCRAPES_PER_HOUR),
            )
        finally:
            exporter.terminate()
    return (ended - began) * SCRAPES_PER_HOUR / SCRAPES_MEASURED


def _cpu_seconds(pid):
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


if __name__ == "__main__":
    for what, target, figure, holds in measure():
        print(f"{'holds' if holds else 'MISSED'}: {what} ({target}): {figure}")
