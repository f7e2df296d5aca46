"""Headings, tables and badges, which the chapters share."""

from collections.abc import Sequence
from typing import Any

from reportlab.lib.colors import Color, white
from reportlab.platypus import CondPageBreak, Flowable, Spacer, Table

from diskscape.server.pdf.fonts import BOLD, REGULAR
from diskscape.server.pdf.pages import WIDTH
from diskscape.server.pdf.text import GREY, RULE, SMALL_STRONG, WASH, Style, Text

BADGE_WIDTH = 92
BARE: list[Any] = [
    # Left to itself, a table names Helvetica, which is not embedded.
    ("FONT", (0, 0), (-1, -1), REGULAR),
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    *((f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")),
]
_PADDED: list[Any] = [
    *BARE,
    *((f"{side}PADDING", (0, 0), (-1, -1), 4) for side in ("LEFT", "RIGHT")),
    *((f"{side}PADDING", (0, 0), (-1, -1), 2.5) for side in ("TOP", "BOTTOM")),
]


class _Bookmark(Flowable):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def draw(self) -> None:
        self.canv.bookmarkHorizontal(self._title, 0, 0)
        self.canv.addOutlineEntry(self._title, self._title)


def chapter(title: str, introduction: str = "", room: float = 150) -> list[Flowable]:
    """`room` is the least of the page that must be left, so that no heading ends one."""
    heading = [CondPageBreak(room), Spacer(0, 16), _Bookmark(title), Text(title, Style(BOLD, 14))]
    return [*heading, Text(introduction, Style(size=8, colour=GREY), before=1)] if introduction else heading


def section(title: str, badge: "Badge | None" = None, room: float = 70) -> list[Flowable]:
    cells: list[Flowable] = [Text(title, Style(BOLD, 10), most_lines=12), badge or Spacer(0, 0)]
    style = [*_PADDED, ("BACKGROUND", (0, 0), (-1, -1), WASH)]
    widths = [WIDTH - BADGE_WIDTH - 8, BADGE_WIDTH + 8]
    heading = Table([cells], widths, style=style, spaceBefore=8, spaceAfter=2)
    return [CondPageBreak(room), heading]


def on_one_page(texts: Sequence[Text]) -> float:
    """The room for a section that holds them. A long one flows, rather than leave most of a page empty."""
    return min(32 + sum(text.wrap(WIDTH)[1] + text.getSpaceBefore() for text in texts), 240)


def table(head: Sequence[str], shares: Sequence[float], rows: Sequence[Sequence[Flowable]]) -> Table:
    """No row may be higher than a page."""
    cells: list[list[Flowable]] = [[Text(title, SMALL_STRONG.coloured(GREY)) for title in head], *map(list, rows)]
    style = [*_PADDED, ("LINEBELOW", (0, 0), (-1, -1), 0.4, RULE)]
    return Table(cells, [WIDTH * share / sum(shares) for share in shares], style=style, repeatRows=1, spaceBefore=4)


class Badge(Flowable):
    """A state in words. What blocks is solid and the rest is outlined, so that neither depends on colour."""

    def __init__(self, word: str, colour: Color, *, solid: bool = False, dashed: bool = False) -> None:
        super().__init__()
        self._word, self._colour, self._solid, self._dashed = word, colour, solid, dashed
        self.width, self.height = BADGE_WIDTH, 12.5

    def draw(self) -> None:
        canvas = self.canv
        canvas.setStrokeColor(self._colour)
        canvas.setFillColor(self._colour)
        canvas.setLineWidth(0.7)
        canvas.setDash([2, 1.5] if self._dashed else [])
        canvas.roundRect(0, 0, self.width, self.height, 2, fill=self._solid)
        canvas.setFillColor(white if self._solid else self._colour)
        canvas.setFont(BOLD, 7.5)
        canvas.drawCentredString(self.width / 2, 3.6, self._word.upper())
