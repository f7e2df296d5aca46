"""The embedded fonts, and which of them shows a character."""

import lzma
import unicodedata
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import Any

import pymupdf_fonts
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

# Their names in pymupdf-fonts: FiraGO, its bold, and Cascadia Mono.
REGULAR, BOLD, MONO = "figo", "figbo", "cascadia"
_CJK = "wqy-microhei"
# The last is Noto Sans, for rare Latin, Greek and Cyrillic letters.
_FALLBACKS = (REGULAR, _CJK, "notos")
_JOINERS = "\u200c\u200d"
# ReportLab writes a broken text layer for anything above it.
_LAST_EMBEDDABLE = "\uffff"


@cache
def loaded(name: str) -> TTFont:
    if name == _CJK:
        data = lzma.decompress((files(__package__) / "cjk" / f"{_CJK}.ttc.xz").read_bytes())
    else:
        data = pymupdf_fonts.myfont(name)
    font = TTFont(name, BytesIO(data))
    if name in (REGULAR, BOLD):
        _number_shaped_glyphs(font)
    registerFont(font)
    return font


def _number_shaped_glyphs(font: Any) -> None:
    """ReportLab numbers them as it meets them, which would make a document depend on those made before it."""
    shaper = font.hbFont()
    for glyph in range(font.face.numGlyphs):
        if glyph not in font.face.glyphToChar:
            font.hbAddPrivate(str(glyph), glyph, shaper.get_glyph_h_advance(glyph))


def font_for(character: str, preferred: str) -> str | None:
    """None also for controls and other invisible characters, which could hide or reorder text."""
    if character in _JOINERS:
        return BOLD if preferred == BOLD else REGULAR
    if character > _LAST_EMBEDDABLE or unicodedata.category(character) in ("Cc", "Cf", "Co", "Cs", "Zl", "Zp"):
        return None
    # Only FiraGO is set up for shaping.
    candidates = _FALLBACKS if preferred == MONO and not character.isascii() else (preferred, *_FALLBACKS)
    return next((name for name in candidates if loaded(name).face.charToGlyph.get(ord(character))), None)
