import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
DEPLOY = PROJECT / "deploy"
BIN = Path(sys.executable).parent


def run(*command, **options):
    """Its standard output. A failure shows all that it said."""
    done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tool(path):
    program = PROJECT / ".tools" / path
    assert program.exists(), f"{program} is missing: run deploy/scripts/install-validators"
    return program
