"""`diskscape io` on a day of iostat for 64 disks, against jc parsing the same text, and on ten times as much."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from diskscape.demo import outputs
from diskscape.demo.machine import Machine
from tests.benchmarks.side_by_side import print_rows
from tests.support.judging import judged

PROGRAM = Path(sys.executable).with_name("diskscape")
MOST_GROWTH, ROUNDS = 12, 2
HEADINGS = (
    "r/s rkB/s rrqm/s %rrqm r_await rareq-sz w/s wkB/s wrqm/s %wrqm w_await wareq-sz "
    "d/s dkB/s drqm/s %drqm d_await dareq-sz aqu-sz %util"
)
# jc cannot read the times that iostat prints with -t.
OPTIONS = ("--interval", "60", "--start", "2026-03-02 00:00", "--format", "json")
# A process inherits its parent's largest memory, so a small one starts it.
MEASURING = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
"""
RIVAL = "import sys, jc; assert len(jc.parse('iostat', open(sys.argv[1]).read(), quiet=True)) > 90_000"


def measure() -> list[tuple[str, str, str, bool]]:
    with tempfile.TemporaryDirectory() as scratch:
        capture, day, ten = (Path(scratch, name) for name in ("capture", "day", "ten"))
        host = _host(capture)
        _write(day, host, 1)
        _write(ten, host, 10)
        ours = min(_io(capture, day, 1) for _ in range(ROUNDS))
        theirs = min(_run([sys.executable, "-c", RIVAL, day], 0)[0] for _ in range(ROUNDS))
        larger = _io(capture, ten, 10)
        size = ten.stat().st_size
    time, memory = larger[0] / ours[0], larger[1] / ours[1]
    return [
        (
            "`diskscape io` on a day of `iostat` at 60 s for 64 disks, against jc parsing it; whole processes",
            "at least as fast",
            f"{theirs / ours[0]:.1f} times as fast: {ours[0]:.2f} s against {theirs:.2f} s of CPU",
            ours[0] <= theirs,
        ),
        (
            f"The same on ten days ({size / 1e6:.0f} MB)",
            f"at most {MOST_GROWTH} times the time and the memory",
            f"{time:.1f} times the time ({larger[0]:.1f} s), {memory:.1f} times the memory ({larger[1] / 1e3:.0f} MB)",
            max(time, memory) <= MOST_GROWTH,
        ),
    ]


def _host(folder):
    machine = Machine("prddb01", "Standard_M128s")
    for number in range(1, 17):
        volume = machine.lv(f"vg_{number}/lv_{number}", machine.attach(4, 1024), 128)
        machine.mount(f"/sybase/PRD/sapdata_{number}", volume)
    folder.mkdir()
    for name, text in outputs.capture(machine).items():
        (folder / name).write_text(text)
    return judged(machine).host


def _write(path, host, days):
    """Each night, the disks of the first volume are at their limit of 5,000 IOPS for half an hour."""
    chance = random.Random(15)

    def row(reads):
        writes, ms = chance.uniform(0, 100), chance.uniform(1, 4)
        figures = (reads, 8 * reads, 0, 0, ms, 8, writes, 16 * writes, 0, 0, ms, 16, 0, 0, 0, 0, 0, 0, 1, 50)
        return "".join(f"{each:10.2f}" for each in figures)

    busy, limited = [row(chance.uniform(0, 900)) for _ in range(1000)], row(4950)
    with path.open("w") as file:
        file.write(f"Linux {host.guest.kernel} ({host.name}) \t2026-03-02 \t_x86_64_\t(128 CPU)\n\n")
        for minute in range(days * 1440 + 1):
            file.write(f"Device   {HEADINGS}\n")
            for disk in host.database_disks:
                is_limited = 130 < minute % 1440 <= 160 and disk.lun in range(4)
                file.write(f"{disk.device.removeprefix('/dev/'):8}{limited if is_limited else chance.choice(busy)}\n")
            file.write("\n")


def _io(capture, samples, nights):
    seconds, memory, output = _run([sys.executable, PROGRAM, "io", capture, samples, *OPTIONS], 1)
    assert [each["luns"] for each in json.loads(output)["episodes"]] == [[0, 1, 2, 3]] * nights
    return seconds, memory


def _run(command, exit_code):
    """Its CPU seconds, its largest memory in kB, and its output."""
    done = subprocess.run([sys.executable, "-S", "-c", MEASURING, *command], capture_output=True, text=True)
    code, seconds, memory = done.stderr.split()[-3:]
    assert int(code) == exit_code, done.stderr
    return float(seconds), int(memory), done.stdout


if __name__ == "__main__":
    sys.exit(print_rows(measure()))
