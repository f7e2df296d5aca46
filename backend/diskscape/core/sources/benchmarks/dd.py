"""dd's closing lines in any language, with its command line where that was copied too."""

import re
from dataclasses import dataclass

from diskscape.core.model.run import Latency, Run
from diskscape.core.sources.capture.text import plain, printable
from diskscape.core.sources.parsing import LONGEST_LINE, MOST_LINES, Parsed, Unreadable, as_bytes

_COMMAND = re.compile(r"(?:^|[\s/#$>])dd +(?=[a-z]+=)")
_RECORDS = re.compile(r"(?<![\w+])([0-9]{1,18})\+([0-9]{1,18})(?![0-9+])")
# Translations keep the order: the bytes, the same rounded in brackets, the seconds, the rate.
_TOTAL = re.compile(
    r"(?<![\w.,+(])(?P<bytes>[0-9]{1,18}) ?[^\W\d][^\d()\uff08+]{0,30}"
    r"(?:[(\uff08][^()\uff09]{1,60}[)\uff09][^\d]{0,40})?"
    r"(?<![\d.])(?P<seconds>[0-9]{1,9}(?:[.,][0-9]{1,12})?(?:e-[0-9]{1,2})?) ?[^\W\d][^\d/]{0,20}"
    r"(?:[0-9][0-9.,]{0,20}|Infinity) ?[^\W\d]{1,6}/[^\W\d]"
)


@dataclass(frozen=True)
class Copy:
    bytes: int
    seconds: float
    block_size: int | None = None
    direction: str | None = None
    """read or write, if the command line tells."""
    direct: bool | None = None
    synced: bool = False
    error: str | None = None
    partial: str | None = None

    def as_run(self) -> Run:
        rate = self.bytes / self.seconds if self.seconds else 0
        iops = rate / self.block_size if self.block_size else 0
        writes = self.direction == "write"
        latency = Latency(1e6 / iops) if iops and self.direct else None
        return Run(
            tool="dd",
            read_iops=0 if writes else iops,
            write_iops=iops if writes else 0,
            read_bytes_per_s=0 if writes else rate,
            write_bytes_per_s=rate if writes else 0,
            block_size=self.block_size,
            pattern=self.direction,
            asked_depth=1,
            achieved_depth=1,
            direct=self.direct,
            synced=self.synced,
            seconds=self.seconds,
            read_latency=None if writes else latency,
            write_latency=latency if writes else None,
            error=self.error,
            partial=self.partial,
        )


@dataclass
class _Call:
    operands: dict[str, str] | None = None
    records: int | None = None
    total: tuple[int, float] | None = None
    is_final: bool = False
    """Whether `total` came after the counts of records. status=progress prints the same line while it runs."""
    error: str | None = None
    interrupted: bool = False


def parse_dd(text: str) -> Parsed[Copy]:
    lines = plain(text).split("\n")
    if len(lines) > MOST_LINES:
        raise Unreadable(f"it has more than {MOST_LINES} lines")
    calls = [_Call()]
    for line in (" ".join(line[-LONGEST_LINE:].split()) for line in lines):
        command, records, totals = _COMMAND.search(line), _RECORDS.findall(line), list(_TOTAL.finditer(line))
        complaint = line.startswith("dd: ") and "warning" not in line.lower()
        if command or (calls[-1].is_final and (records or totals or complaint)):
            calls.append(_Call())
        call = calls[-1]
        call.interrupted |= "^C" in line and not call.is_final
        if command:
            call.operands = dict(re.findall(r"(?<![a-z])([a-z]++)=['\"]?([^\s'\";]+)", line[command.end() :]))
        elif complaint:
            call.error = printable(line.removeprefix("dd: "))[:200]
        if records:
            call.records = sum(map(int, records[-1]))
        if totals:
            call.total = int(totals[-1]["bytes"]), float(totals[-1]["seconds"].replace(",", "."))
            call.is_final = call.records is not None
    copies = [_copy(call) for call in calls if call.total or call.error]
    if not copies:
        raise Unreadable("it holds no line with the bytes copied and the time taken" if text.strip() else "it is empty")
    return Parsed(tuple(copies), tuple(dict.fromkeys(copy.partial for copy in copies if copy.partial)))


def _copy(call: _Call) -> Copy:
    (count, seconds), operands = call.total or (0, 0.0), call.operands or {}
    direction = None if not operands else "read" if operands.get("of", "/dev/null") == "/dev/null" else "write"
    flags = operands.get("iflag" if direction == "read" else "oflag", "").split(",")
    partial = "it was interrupted" if call.interrupted else None
    if direction == "write" and operands.get("if") != "/dev/zero":
        partial = partial or "it copied from something other than /dev/zero, which may have limited the speed"
    return Copy(
        bytes=count,
        seconds=seconds,
        block_size=as_bytes(operands.get("bs")) or (round(count / call.records) if call.records else None) or None,
        direction=direction,
        direct="direct" in flags if operands else None,
        synced=bool({"sync", "dsync"} & set(flags)),
        error=call.error,
        partial=partial,
    )
