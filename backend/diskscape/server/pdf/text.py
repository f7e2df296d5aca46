"""Plain text that wraps, and flows over pages."""

from copy import copy
from dataclasses import dataclass, replace

from reportlab.lib.colors import Color, HexColor, black
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from diskscape.server.pdf.fonts import BOLD, MONO, REGULAR
from diskscape.server.pdf.typesetting import Line, set_lines

GREY, RULE, WASH = HexColor("#4d5560"), HexColor("#b4bac2"), HexColor("#eef0f3")
GREEN, AMBER, RED = HexColor("#17663a"), HexColor("#7d4a00"), HexColor("#a11616")
_LABEL_WIDTH, _LABEL_GAP = 92, 6


@dataclass(frozen=True)
class Style:
    font: str = REGULAR
    size: float = 9
    colour: Color = black

    @property
    def leading(self) -> float:
        return self.size * 1.35

    def coloured(self, colour: Color) -> "Style":
        return replace(self, colour=colour)


BODY, STRONG, QUIET, CODE = Style(), Style(BOLD), Style(size=8, colour=GREY), Style(MONO, 8)
SMALL, SMALL_STRONG = Style(size=7.5), Style(BOLD, 7.5)


class Text(Flowable):
    """A `label` stands to its left. With `most_lines` the rest is cut, for a place that cannot flow over pages."""

    def __init__(
        self,
        text: str,
        style: Style = BODY,
        *,
        label: "Text | None" = None,
        most_lines: int | None = None,
        before: float = 0,
    ) -> None:
        super().__init__()
        self._text, self._style, self._label, self._most_lines = text, style, label, most_lines
        self._indent = _LABEL_WIDTH if label else 0
        self._lines: list[Line] = []
        self.spaceBefore = before

    def wrap(self, width: float, height: float = 0) -> tuple[float, float]:
        if not self._lines or abs(width - self.width) > 1:
            self.width, self._lines = width, self._set(width - self._indent)
        label_height = self._label.wrap(_LABEL_WIDTH - _LABEL_GAP)[1] if self._label else 0
        self.height = max(len(self._lines) * self._style.leading, label_height)
        return self.width, self.height

    def _set(self, width: float) -> list[Line]:
        font, size = self._style.font, self._style.size
        lines = set_lines(self._text, font, size, width)
        if self._most_lines is None or len(lines) <= self._most_lines:
            return lines
        kept = set_lines(self._text, font, size, width - size)[: self._most_lines]
        [ellipsis] = set_lines("…", font, size, width)
        return [*kept[:-1], Line(kept[-1].runs + ellipsis.runs, size)]

    def split(self, width: float, height: float) -> list[Flowable]:
        self.wrap(width)
        fitting = int(height / self._style.leading)
        if not 2 <= fitting < len(self._lines):
            return []
        head, tail = copy(self), copy(self)
        head._lines, tail._lines = self._lines[:fitting], self._lines[fitting:]
        tail._label, tail.spaceBefore = None, 0
        # ReportLab marks a flowable that it moved to the next page, and gives up if it must move it again.
        for part in (head, tail):
            vars(part).pop("_postponed", None)
        return [head, tail]

    def draw(self) -> None:
        self.draw_at(self.canv, 0, self.height)

    def draw_at(self, canvas: Canvas, x: float, top: float) -> None:
        """After `wrap`."""
        if self._label:
            self._label.draw_at(canvas, x, top - (self._style.size - self._label._style.size))
        canvas.setFillColor(self._style.colour)
        for number, line in enumerate(self._lines):
            line.draw(canvas, x + self._indent, top - self._style.size - number * self._style.leading)


def fact(label: str, text: str, style: Style = BODY, label_style: Style = QUIET, before: float = 2) -> Text:
    return Text(text, style, label=Text(label, label_style), before=before)
