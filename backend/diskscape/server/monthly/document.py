"""The report as a PDF. Its first page stands alone."""

from collections.abc import Iterator, Sequence
from math import ceil

from reportlab.lib.colors import HexColor
from reportlab.platypus import Flowable, PageBreak

from diskscape.server.monthly.lists import STATUS_NAMES
from diskscape.server.monthly.schemas import DayOut, MonthlyReportOut, SectionOut
from diskscape.server.pdf.blocks import chapter, table
from diskscape.server.pdf.fonts import BOLD, REGULAR
from diskscape.server.pdf.pages import WIDTH, bind
from diskscape.server.pdf.text import AMBER, GREEN, GREY, QUIET, RED, RULE, SMALL, Style, Text

_INK = {"critical": RED, "warning": AMBER, "unknown": GREY, "ok": GREEN}
# They differ in lightness too, for printers without colour.
_FILL = {"critical": RED, "warning": HexColor("#eba21a"), "unknown": HexColor("#d5d9df"), "ok": HexColor("#3f9d5a")}
_LARGE = Style(size=10.5)
_SHORTEST_COLUMN, _LONGEST_COLUMN = 8, 40


def render(report: MonthlyReportOut) -> bytes:
    title = f"Monthly report for {report.month_name}, landscape {report.landscape}"
    return bind(lambda: _story(report), title, f"Diskscape · {report.month_name}", title=title, creator="Diskscape")


def _story(report: MonthlyReportOut) -> Iterator[Flowable]:
    yield Text(f"SAP storage in {report.month_name}", Style(BOLD, 20))
    yield Text(f"Landscape {report.landscape}", Style(size=11, colour=GREY), most_lines=2)
    yield Text(report.verdict[0], Style(BOLD, 13, _INK[report.tone]), before=12)
    yield Text(" ".join(report.verdict[1:]), _LARGE, before=3)
    yield Text(report.basis, QUIET, before=5)
    if not report.has_data:
        return
    yield from chapter("What needs a decision", room=0)
    for number, decision in enumerate(report.decisions, 1):
        yield Text(f"{number}. {decision}", _LARGE, most_lines=4, before=5)
    if not report.decisions:
        yield Text("Nothing in this report needs a decision.", _LARGE, before=5)
    yield from chapter("Figures", room=0)
    figures = [[Text(each.label), Text(each.value, Style(BOLD)), Text(each.before)] for each in report.figures]
    yield table(["", report.month_name, report.previous_name], [1, 1, 1], figures)
    yield from chapter("Trend", "The number of systems in each status at the end of each day.", room=0)
    yield _Trend(report.trend)
    yield PageBreak()
    for section in report.sections:
        yield from _section(section)


def _section(section: SectionOut) -> Iterator[Flowable]:
    yield from chapter(section.title, room=130 if section.rows else 70)
    yield Text(section.summary, before=2)
    if section.rows:
        columns = zip(section.columns, *(each.cells for each in section.rows), strict=True)
        shares = [min(max(_SHORTEST_COLUMN, *map(len, column)), _LONGEST_COLUMN) + 5 for column in columns]
        rows = [[Text(cell, SMALL, most_lines=6) for cell in each.cells] for each in section.rows]
        yield table(section.columns, shares, rows)


class _Trend(Flowable):
    _LEFT, _BOTTOM, _HEIGHT, _STEPS, _DAYS = 26, 30, 130, 4, 31

    def __init__(self, days: Sequence[DayOut]) -> None:
        super().__init__()
        self._days, self.width, self.height = days, WIDTH, self._BOTTOM + self._HEIGHT + 12

    def draw(self) -> None:
        canvas, slot = self.canv, (WIDTH - self._LEFT) / self._DAYS
        most = max(1, *(sum(getattr(day, status) for status in STATUS_NAMES) for day in self._days))
        step = ceil(most / self._STEPS)
        top = ceil(most / step) * step
        scale = self._HEIGHT / top
        canvas.setFont(REGULAR, SMALL.size)
        canvas.setStrokeColor(RULE)
        canvas.setLineWidth(0.3)
        canvas.setFillColor(GREY)
        for count in range(0, top + 1, step):
            y = self._BOTTOM + count * scale
            canvas.line(self._LEFT, y, WIDTH, y)
            canvas.drawRightString(self._LEFT - 4, y - 2.5, str(count))
        for day in self._days:
            x, y = self._LEFT + (day.day.day - 1) * slot, self._BOTTOM
            canvas.setFillColor(GREY)
            canvas.drawCentredString(x + slot / 2, y - 10, str(day.day.day))
            for status in STATUS_NAMES:
                if height := getattr(day, status) * scale:
                    canvas.setFillColor(_FILL[status])
                    canvas.rect(x + 1.5, y, slot - 3, height, stroke=0, fill=1)
                    y += height
        for place, (status, name) in enumerate(STATUS_NAMES.items()):
            canvas.setFillColor(_FILL[status])
            canvas.rect(self._LEFT + place * 64, 2, 7, 7, stroke=0, fill=1)
            canvas.setFillColor(GREY)
            canvas.drawString(self._LEFT + place * 64 + 10, 3, name)
