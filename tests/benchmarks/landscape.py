"""A varied landscape of any size, and the reports that its agents would send."""

import gzip
import json
import random
import re
import string
from datetime import UTC, datetime

from diskscape.demo import layouts, outputs
from diskscape.demo.machine import Machine

HOSTS_PER_SUBSCRIPTION = 500
_SYMBOLS = string.digits + string.ascii_uppercase
_DATABASES = [
    ("Standard_E64ds_v5", lambda machine, sid: layouts.ase(machine, sid)),
    ("Standard_E64ds_v5", lambda machine, sid: layouts.ase(machine, sid, data_volumes=4)),
    ("Standard_M64s", layouts.hana),
    ("Standard_E32ds_v5", layouts.oracle),
    ("Standard_E32ds_v5", layouts.db2),
    ("Standard_E16ds_v5", layouts.maxdb),
]


class Agent:
    def __init__(self, machine, sid, has_database):
        self.machine, self.sid, self.has_database = machine, sid, has_database
        self.secret, self.sent = f"dsa_{machine.name:x<43}", 0

    def report(self, at=None):
        """As on a real host, counters, uptime and used space move from each report to the next."""
        self.sent += 1
        body = outputs.report(self.machine, at or datetime.now(UTC))
        files = body["files"]
        files["uptime.txt"] = f"{self.sent * 900}.00 0.00\n"
        files["lsscsi.txt"] = files["lsscsi.txt"].replace("  ioerr", f"  iodone_cnt={self.sent * 9973:#x}\n  ioerr")
        grown = self.sent << 16
        files["df.txt"] = re.sub(
            r"(\d+) (\d+)(?= \d+%)", lambda row: f"{int(row[1]) + grown} {int(row[2]) - grown}", files["df.txt"]
        )
        return body | {"sent_at": body["collected_at"], "agent_version": "bench"}

    def packed(self):
        return gzip.compress(json.dumps(self.report()).encode())

    def grow_a_volume(self):
        self.machine.mounts["/usr/sap"].gib += 1

    @property
    def log_disk(self):
        mounts = self.machine.mounts
        return next(mounts[point] for point in mounts if "log" in point).parents[0]


def agents(count):
    """Systems of one or two database nodes and up to three application servers. One database in ten has a fault."""
    chance, made = random.Random(1), []
    for number in range(count):
        sid = "PQDTEFGH"[number % 8] + _SYMBOLS[number // 8 % 36] + _SYMBOLS[number // 288]
        (size, lay_out), is_faulty = _DATABASES[number % len(_DATABASES)], chance.random() < 0.1
        place = {
            "resource_group": f"rg-{sid.lower()}",
            "subscription": f"11111111-0000-4000-8000-{len(made) // HOSTS_PER_SUBSCRIPTION:012}",
        }
        for node in range(chance.choice([1, 1, 2])):
            made.append(Agent(lay_out(Machine(f"{sid.lower()}db{node}", size, **place), sid), sid, True))
            if is_faulty:
                made[-1].log_disk.caching = "ReadWrite"
        for node in range(chance.randrange(4)):
            machine = Machine(f"{sid.lower()}app{node}", "Standard_D8ds_v5", **place)
            made.append(Agent(layouts.application(machine, sid), sid, False))
        if len(made) >= count:
            return made[:count]
    return made
