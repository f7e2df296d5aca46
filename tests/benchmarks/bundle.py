"""How much JavaScript the landscape page needs, read from the dashboard's build."""

import gzip
import re

from diskscape.server.dashboard import STATIC

MOST_BYTES = 250_000


def first_scripts() -> list[str]:
    """Vite names the entry and all that it imports in the page itself. The landscape is part of the entry."""
    return re.findall(r'"/(assets/[^"]+\.js)"', (STATIC / "index.html").read_text())


def measure() -> list[tuple[str, str, str, bool]]:
    size = sum(len(gzip.compress((STATIC / name).read_bytes(), compresslevel=6)) for name in first_scripts())
    what = "JavaScript for the landscape page"
    return [(what, f"under {MOST_BYTES // 1000} kB gzipped", f"{size / 1000:.0f} kB", 0 < size < MOST_BYTES)]
