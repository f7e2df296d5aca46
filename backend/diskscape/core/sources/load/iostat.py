"""`iostat` of sysstat 10 to 12, as text with any choice of columns, or as JSON."""

import re
from collections.abc import Iterable, Iterator

from diskscape.core.model.load import Recording
from diskscape.core.sources.load.options import Options
from diskscape.core.sources.load.sysstat import BANNER, Rows, Table
from diskscape.core.sources.load.times import Stamp, stamp_at, stamp_in
from diskscape.core.sources.parsing import Unreadable

_HEADER = re.compile(r"(?m)^[ \t]*+(?:Device:?\s.*/s|(?:r/s|tps)\s.*\sDevice$)")
_DEVICE = ("Device", "Device:")
_JSON_TOKEN = re.compile(r'"([^"]{1,40})": *(?:"([^"]*)"|([-\d.]+))?|\}')
_ONLY_SINCE_BOOT = (
    "the first block of iostat is the average since the host started, and no further block follows it; "
    "record with an interval, as in: S_TIME_FORMAT=ISO iostat -dxt 10"
)


def is_iostat(head: str) -> bool:
    return bool(_HEADER.search(head))


def read_iostat(lines: Iterable[str], options: Options) -> Recording:
    blocks = _Blocks(options)
    rows, table, name = blocks.rows, None, ""
    for line in lines:
        if not (words := line.replace(",", ".").split()):
            continue
        if name:
            # sysstat 10 gives a long name a line of its own.
            words, name = [name, *words] if table and len(words) == table.width - 1 else words, ""
        if words[0] in _DEVICE or words[-1] in _DEVICE:
            table = Table(words, 0 if words[0] in _DEVICE else -1)
            blocks.header(" ".join(words))
        elif words[0].startswith("avg-cpu"):
            table = None
        elif words[0] == "Linux" and (banner := BANNER.match(line.strip())):
            table = None
            blocks.banner(banner[2], banner[1])
        elif len(words) <= 4 and (stamp := stamp_in(" ".join(words))):
            table = None
            blocks.time(stamp)
        elif table and (figures := table.figures(words)) is not None:
            if blocks.is_sample and figures:
                rows.put(table, words, figures)
        elif len(words) == 1:
            name = words[0]
        elif table:
            rows.skipped += words[1][0].isdigit()
    return rows.recording(options, _ONLY_SINCE_BOOT)


class _Blocks:
    """Tells where each block begins, and when it was printed. With -h, a block has several tables."""

    def __init__(self, options: Options) -> None:
        self.rows, self.is_sample = Rows(), False
        self._options, self._count, self._restarted = options, 0, False
        self._stamp: Stamp | None = None
        self._headers: set[str] = set()

    def banner(self, host: str, kernel: str) -> None:
        self._restarted |= self.rows.is_other_kernel(kernel)
        self.rows.name(host, kernel)
        self._count, self._headers = 0, set()

    def time(self, stamp: Stamp) -> None:
        self._stamp, self._headers = stamp, set()

    def header(self, text: str) -> None:
        if self._headers and text not in self._headers:
            self._headers.add(text)
            return
        self.is_sample, self._headers = self._count > 0, {text}
        stamp, self._stamp = self._stamp or self._counted(), None
        if stamp:
            self.rows.stamps.append(stamp._replace(follows=self.is_sample))
            if self._restarted:
                self.rows.restart()
                self._restarted = False
        if self.is_sample:
            self.rows.begin()
        self._count += 1

    def _counted(self) -> Stamp | None:
        start, interval = self._options.start, self._options.interval
        if not (start and interval):
            if self.is_sample:
                raise Unreadable(
                    "this output of iostat has no times; give its interval and its start, or record with iostat -t"
                )
            return None
        if len(self.rows.stamps) > self._count:
            raise Unreadable("it holds several runs of iostat without times; give one at a time")
        first = start.replace(tzinfo=start.tzinfo or self._options.zone)
        return stamp_at(int(first.timestamp()) + self._count * interval)


def is_iostat_json(head: str) -> bool:
    return '"sysstat"' in head and '"disk_device"' in head


def read_iostat_json(lines: Iterable[str], options: Options) -> Recording:
    return read_iostat(_as_text(lines), options)


def _as_text(lines: Iterable[str]) -> Iterator[str]:
    """Token by token, since the document may be large, and an iostat that was killed leaves it open."""
    row: dict[str, str] = {}
    host, needs_header = "", False
    for token in (token for line in lines for token in _JSON_TOKEN.finditer(line)):
        key, value = token[1], token[2] or token[3] or ""
        if key is None:
            if row and needs_header:
                yield " ".join(["Device", *list(row)[1:]])
            yield " ".join(row.values())
            row, needs_header = {}, needs_header and not row
        elif row or key == "disk_device":
            row[key] = value
        elif key == "nodename":
            host = value
        elif key == "release":
            yield f"Linux {value} ({host}) -"
        elif key == "timestamp":
            yield value
        elif key == "disk":
            needs_header = True
