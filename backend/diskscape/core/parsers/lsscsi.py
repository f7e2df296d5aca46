"""`lsscsi`, plain or with the attributes of -lll."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from diskscape.core.parsers.common import Parsed, finish, not_understood, numbered_lines

_ROW = re.compile(r"\[((?:\d{1,9}|N):\d{1,9}:\d{1,9}:\d{1,18})\] ?(\S+) (.*)")


@dataclass(frozen=True)
class ScsiDevice:
    address: str
    type: str
    description: str
    """Vendor, model and revision, which the output does not separate reliably."""
    node: str | None
    attributes: Mapping[str, str]


def parse_lsscsi(text: str) -> Parsed[ScsiDevice]:
    records, problems = [], []
    attributes: dict[str, str] = {}
    for number, line in numbered_lines(text):
        line = " ".join(line.split())
        if row := _ROW.fullmatch(line):
            attributes = {}
            node = re.search(r"/dev/\S+", row[3])
            description = row[3][: node.start()] if node else row[3]
            records.append(ScsiDevice(row[1], row[2], description.strip(), node[0] if node else None, attributes))
        elif re.match(r"\w+=", line):
            attributes.update(re.findall(r"\b(\w+)=(\S*)", line))
        elif not re.match(r"#|dir: |(sudo )?lsscsi\b(?!:)", line):
            problems.append(not_understood(number, line))
            # The lines that follow belong to the lost device, not to the one before it.
            attributes = {}
    return finish(records, problems)
