"""What every page carries: a header, a footer, its number and perhaps a mark such as DRAFT."""

import threading
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any, NamedTuple

from reportlab.lib.colors import Color, HexColor, white
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate

from diskscape.server.pdf.fonts import BOLD, REGULAR, loaded
from diskscape.server.pdf.text import GREY, QUIET, RULE, Style, Text

_MARGIN, _TOP, _BOTTOM = 48, A4[1] - 62, 54
WIDTH = A4[0] - 2 * _MARGIN
_RIGHT = _MARGIN + WIDTH
_MARK_WIDTH = 124
_WATERMARK = HexColor("#f0f0f0")
_PAGE_COUNT = "pageCount"
# A ReportLab font cannot serve two documents at once.
_ONE_AT_A_TIME = threading.Lock()


class Mark(NamedTuple):
    words: str
    colour: Color
    watermark: str


class _CountingCanvas(Canvas):
    def save(self) -> None:
        """The pages refer to their count, which is known only now."""
        pages = self.getPageNumber() - 1
        self.beginForm(_PAGE_COUNT)
        self.setFont(REGULAR, QUIET.size)
        self.setFillColor(GREY)
        self.drawString(_RIGHT - 14, 32, str(pages))
        self.endForm()
        super().save()


def bind(
    write: Callable[[], Iterable[Flowable]], header: str, footer: str, mark: Mark | None = None, **properties: Any
) -> bytes:
    """`write` makes the content, once the fonts are free. The same content gives the same bytes."""

    def decorate(canvas: Canvas, _: BaseDocTemplate) -> None:
        canvas.saveState()
        _header(canvas, header, mark)
        _footer(canvas, footer)
        canvas.restoreState()

    output, frame = BytesIO(), Frame(_MARGIN, _BOTTOM, WIDTH, _TOP - _BOTTOM, 0, 0, 0, 0)
    with _ONE_AT_A_TIME:
        for name in (REGULAR, BOLD):
            loaded(name)
        BaseDocTemplate(
            output,
            pagesize=A4,
            pageTemplates=[PageTemplate(frames=[frame], onPage=decorate)],
            author="Diskscape",
            lang="en",
            initialFontName=REGULAR,
            # No time of making and no random id.
            invariant=True,
            **properties,
        ).build(list(write()), canvasmaker=_CountingCanvas)
    return output.getvalue()


def _header(canvas: Canvas, text: str, mark: Mark | None) -> None:
    title, top = Text(text, Style(BOLD, 9, GREY), most_lines=1), A4[1] - 32
    title.wrap(WIDTH - _MARK_WIDTH - 10)
    title.draw_at(canvas, _MARGIN, top - 2)
    if mark:
        canvas.setFillColor(mark.colour)
        canvas.rect(_RIGHT - _MARK_WIDTH, top - 16, _MARK_WIDTH, 16, stroke=0, fill=1)
        canvas.setFillColor(white)
        canvas.setFont(BOLD, 9)
        canvas.drawCentredString(_RIGHT - _MARK_WIDTH / 2, top - 11, mark.words)
        _watermark(canvas, mark.watermark)
    canvas.setStrokeColor(RULE)
    canvas.setLineWidth(0.5)
    canvas.line(_MARGIN, top - 20, _RIGHT, top - 20)


def _watermark(canvas: Canvas, word: str) -> None:
    canvas.saveState()
    canvas.translate(A4[0] / 2, A4[1] / 2)
    canvas.rotate(50)
    canvas.setFillColor(_WATERMARK)
    canvas.setFont(BOLD, 130)
    canvas.drawCentredString(0, -45, word)
    canvas.restoreState()


def _footer(canvas: Canvas, text: str) -> None:
    canvas.setFont(REGULAR, QUIET.size)
    canvas.setFillColor(GREY)
    canvas.drawString(_MARGIN, 32, text)
    canvas.drawRightString(_RIGHT - 14, 32, f"Page {canvas.getPageNumber()} of ")
    canvas.doForm(_PAGE_COUNT)
