"""Benchmarking a volume with fio or dd, on a scratch file of the agent's own."""

import re

SCRATCH_FOLDER = re.compile(r"\.diskscape-bench-[0-9a-f]{32}")
