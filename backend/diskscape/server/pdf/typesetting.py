"""Sets plain text in lines, each character in a font that has it.

ReportLab's Paragraph is no use here: it reads markup, has no fallback fonts, and does not reorder mixed directions.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from bidi.algorithm import get_base_level, get_display
from reportlab.pdfbase.ttfonts import ShapedStr, shapeStr
from reportlab.pdfgen.canvas import Canvas

from diskscape.server.pdf.fonts import REGULAR, font_for, loaded

_CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_CLOSING = "\u3001\u3002\u300d\u300f\u30fc\uff01\uff09\uff0c\uff1a\uff1f"
_WORD = re.compile(f"[{_CJK}][{_CLOSING}]* *|[^ {_CJK}]+ *| +")
_PART_OF_NAME = re.compile(r"[^/_\-\[]*[/_\-]|\[U\+\w+\]|[^/_\-\[]+|\[")
# Arabic digits are left out, since they run from left to right.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = re.compile("[\u0900-\u097f\u0e00-\u0e7f\u200c\u200d]")


@dataclass(frozen=True)
class _Run:
    font: str
    text: str
    glyphs: str
    width: float
    """At a size of one point."""


@dataclass(frozen=True)
class Line:
    runs: tuple[_Run, ...]
    size: float

    @property
    def width(self) -> float:
        return self.size * sum(run.width for run in self.runs)

    def draw(self, canvas: Canvas, x: float, y: float) -> None:
        for run in self.runs:
            # Readers reverse right-to-left text themselves, and would do so to this too.
            is_shaped = isinstance(run.glyphs, ShapedStr) and not _RIGHT_TO_LEFT.match(run.text)
            if is_shaped:
                # Ligatures have no characters of their own, so this is what a reader copies and searches.
                canvas.addLiteral(f"/Span <</ActualText <FEFF{run.text.encode('utf-16-be').hex()}>>> BDC")
            text = canvas.beginText(x, y)
            text.setFont(run.font, self.size)
            text.textOut(run.glyphs)
            canvas.drawText(text)
            if is_shaped:
                canvas.addLiteral("EMC")
            x += run.width * self.size


def set_lines(text: str, font: str, size: float, width: float) -> list[Line]:
    lines = []
    for paragraph in re.split("\r\n|\n", unicodedata.normalize("NFC", text).expandtabs(4)):
        shown = "".join(each if _font(each, font) else f"[U+{ord(each):04X}]" for each in paragraph)
        direction = "LR"[get_base_level(shown)] if _RIGHT_TO_LEFT.search(shown) else None
        for line in _broken(shown, font, width / size):
            visual = get_display(line, base_dir=direction) if direction else line
            lines.append(Line(tuple(_runs(visual, font, is_reordered=True)), size))
    return lines


def _broken(paragraph: str, font: str, width: float) -> Iterator[str]:
    line, used = "", 0.0
    for piece in _pieces(paragraph, font, width):
        if line and used + _width(piece.rstrip(" "), font) > width:
            yield line.rstrip(" ")
            line, used = "", 0.0
        line, used = line + piece, used + _width(piece, font)
    yield line.rstrip(" ")


def _pieces(paragraph: str, font: str, width: float) -> Iterator[str]:
    """Words; of one that is wider than a line its parts, and failing that its letters with their marks."""
    for word in _WORD.findall(paragraph):
        for part in [word] if _width(word.rstrip(" "), font) <= width else _PART_OF_NAME.findall(word):
            if _width(part, font) <= width:
                yield part
                continue
            starts = [n for n, each in enumerate(part) if not n or unicodedata.category(each)[0] != "M"]
            yield from (part[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))


_font = lru_cache(maxsize=8192)(font_for)


@lru_cache(maxsize=8192)
def _width(text: str, font: str) -> float:
    return sum(run.width for run in _runs(text, font, is_reordered=False))


def _runs(text: str, preferred: str, is_reordered: bool) -> Iterator[_Run]:
    def kind(each: str) -> tuple[str, bool, bool]:
        return _font(each, preferred) or REGULAR, bool(_RIGHT_TO_LEFT.match(each)), bool(_SHAPED.match(each))

    for (font, is_right_to_left, is_shaped), characters in groupby(text, kind):
        run = "".join(characters)
        if not (is_right_to_left or is_shaped):
            yield _Run(font, run, run, loaded(font).stringWidth(run, 1))
            continue
        # The shaper takes the order of reading, and reverses it itself.
        run = run[::-1] if is_right_to_left and is_reordered else run
        glyphs = shapeStr(run, loaded(font).fontName, 10, force=True)
        yield _Run(font, run, glyphs, sum(each.x_advance for each in glyphs.__shapeData__) / 1000)
