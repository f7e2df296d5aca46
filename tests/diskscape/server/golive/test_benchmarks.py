import shlex
from dataclasses import replace

import pytest

from diskscape.demo import layouts
from diskscape.demo.benchmarks import MadeUpRun, bench_files
from diskscape.demo.machine import Machine
from diskscape_agent.bench.profiles import GO_LIVE, chosen
from tests.support.golive import GoLive
from tests.support.judging import DATA, LOG, ase, cached, checked, hana, volume

DEEP = MadeUpRun("iops", "randread", 8, 15_000, depth=256)
SINGLE_WRITES = MadeUpRun("log-latency", "write", 4, 1500, depth=1, engine="psync")
DD = """dd if=/dev/zero of=scratch bs=1M count=10000 oflag=direct
10000+0 records in
10000+0 records out
10485760000 bytes (10 GB, 9.8 GiB) copied, 17.5 s, 599 MB/s
"""


def gap(live, mount):
    return next((each for each in live.item("benchmarks")["gaps"] if each["key"].endswith(f":{mount}")), None)


def send(live, mount, *runs):
    live.report(files=bench_files(mount, runs, live.site.now))


def follow_advice(live, mount):
    """Sends what the printed command measures on a sound volume whose credits last and whose cache answers reads."""
    words = shlex.split(gap(live, mount)["command"].partition(" bench ")[2])
    options = dict(zip(words[1::2], words[2::2], strict=False))
    shown = volume(checked(live.machine), mount)
    bounds = shown.ceiling and (shown.ceiling.iops, shown.ceiling.throughput)
    iops, rate = (bound.burst or bound.value for bound in bounds) if shown.disks else (20_000, 400e6)
    is_cached = any(disk.caching == "ReadOnly" for disk in shown.disks)
    runs = []
    for each in chosen(options.get("--profile", GO_LIVE), mount):
        if each.pattern != "randrw":
            size = each.block_kib << 10
            throttled = min(iops / max(size / (shown.stripe_size or size), 1), rate / size)
            reached = 50_000 if is_cached and each.read_percent else throttled
            reached = reached if each.depth > 1 else min(reached, 1500)
            runs.append(MadeUpRun(each.name, each.pattern, each.block_kib, reached, each.depth, each.jobs))
    files = bench_files(mount, runs, live.site.now, forced="--force" in words)
    lasting = f"{options.get('--runtime', 60)}000msec"
    live.report(files={name: text.replace("60000msec", lasting) for name, text in files.items()})
    return words[1:]


def on_nfs():
    machine = hana(sid="PRD")
    for mount in ("/hana/data", "/hana/log"):
        machine.mount(mount, f"10.0.0.4:{mount}")
    return machine


AN_HOUR = ["--profile", "write-throughput", "--runtime", "3600"]


@pytest.mark.parametrize(
    ("machine", "mount", "options"),
    [
        (ase(), DATA, []),
        (ase(size="Standard_E32s_v3"), DATA, []),
        (ase(size="Standard_E8ds_v5"), DATA, AN_HOUR),
        (ase(), LOG, []),
        (hana(sid="PRD"), "/hana/data", AN_HOUR),
        (hana(sid="PRD"), "/hana/log", []),
        (layouts.hana(Machine("prddb01", "Standard_E64ds_v5"), "PRD", premium_v2=True), "/hana/data", []),
        (on_nfs(), "/hana/data", ["--force"]),
        (on_nfs(), "/hana/log", ["--force"]),
    ],
)
def test_the_printed_command_closes_the_gap(site, machine, mount, options):
    live = GoLive(site, machine)

    assert (follow_advice(live, mount), gap(live, mount)) == (options, None)


def test_the_gap_says_why_the_latest_run_does_not_count(live):
    send(live, LOG, replace(DEEP, iops=7000))
    assert "is distorted. It exceeded the disks' IOPS limit of 2,200 IOPS on burst credits" in gap(live, LOG)["what"]

    send(live, DATA, DEEP)
    cached(live.machine, "None", 2, 3, 4)
    live.site.wait(minutes=1)
    live.report()
    assert "is outdated: the cache setting of LUN 2 changed" in gap(live, DATA)["what"]


def test_neither_dd_nor_single_writes_stand_for_a_data_volume(live):
    live.site.do("POST", "/benchmarks", {"host_id": live.host, "mount": DATA, "text": DD})
    for run in (SINGLE_WRITES, MadeUpRun("shallow", "randread", 8, 900, depth=2), DEEP):
        assert "needs a fio run with enough I/Os in flight" in gap(live, DATA)["what"]
        live.site.wait(minutes=5)
        send(live, DATA, run)
    assert {run["standing"] for run in live.site.get("/benchmarks")["items"]} == {"valid"}

    live.site.wait(minutes=5)
    send(live, DATA, SINGLE_WRITES)

    assert (gap(live, DATA), [run["iops"] for run in live.checklist["benchmarks"]]) == (None, [15_000, 1500])


def test_a_hana_log_needs_its_latency_measured(site):
    live = GoLive(site, hana(sid="PRD"))

    send(live, "/hana/log", MadeUpRun("iops", "randread", 8, 3300, depth=256))

    assert "needs a run of single log writes" in gap(live, "/hana/log")["what"]
