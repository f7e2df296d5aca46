"""The embedded fonts, and which of them shows a character."""

import unicodedata
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import pymupdf_fonts
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

# Their names in pymupdf-fonts: FiraGO, its bold, and Cascadia Mono.
REGULAR, BOLD, MONO = "figo", "figbo", "cascadia"
_CJK = "wqy-microhei"
# Noto Sans, for rare Latin, Greek and Cyrillic letters.
_RARE = "notos"
_FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts")
_JOINERS = "\u200c\u200d"
# ReportLab writes a broken text layer for anything above it.
_LAST_EMBEDDABLE = "\uffff"


@cache
def _cjk_file() -> Path | None:
    """It comes from the operating system's packages, and may be missing."""
    return next((path for folder in _FONT_FOLDERS for path in Path(folder).rglob(f"{_CJK}.ttc")), None)


@cache
def loaded(name: str) -> TTFont:
    path = _cjk_file() if name == _CJK else None
    font = TTFont(name, BytesIO(path.read_bytes() if path else pymupdf_fonts.myfont(name)))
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
    fallbacks = (REGULAR, _CJK, _RARE) if _cjk_file() else (REGULAR, _RARE)
    # Only FiraGO is set up for shaping.
    candidates = fallbacks if preferred == MONO and not character.isascii() else (preferred, *fallbacks)
    return next((name for name in candidates if loaded(name).face.charToGlyph.get(ord(character))), None)
