"""Fuzzes the parsers, the readers of transcripts, archives and policies, and judging as a whole. Needs Atheris."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fuzz.growth import slow_inputs
from tests.fuzz.targets import targets


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="in all; a quarter goes to the search for slow input")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run one crash-* file again, without Atheris")
    arguments = parser.parse_args()
    if arguments.replay:
        return _replay(arguments.replay.read_bytes())
    if arguments.seconds < 4:
        parser.error("--seconds must be at least 4")
    folder = Path(tempfile.mkdtemp(prefix="diskscape-fuzz-"))
    # In a process of its own, since libFuzzer ends the one that it runs in.
    search = [sys.executable, "-m", "tests.fuzz.coverage", folder, str(arguments.seconds * 3 // 4)]
    found = subprocess.run(search).returncode != 0
    for number, (target, place, data) in enumerate(slow_inputs(arguments.seconds // 4)):
        found = True
        (folder / f"slow-{number}").write_bytes(bytes([list(targets()).index(target)]) + data)
        print(f"slow-{number}: {target} spends its time at {place}")
    shutil.rmtree(folder / "corpus" if found else folder, ignore_errors=True)
    print(f"The inputs are in {folder}." if found else "Nothing was found.")
    return int(found)


def _replay(data):
    name, target = list(targets().items())[data[0] % len(targets())]
    print(name)
    target.run(data[1:])
    return 0


if __name__ == "__main__":
    sys.exit(main())
