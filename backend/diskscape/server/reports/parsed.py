"""Parses a report once, although its check and its load each need the evidence."""

import threading
from functools import lru_cache

from diskscape.core.sources.capture import Capture
from diskscape.core.sources.evidence import Evidence, read_evidence

_Texts = tuple[tuple[str, str], ...]
# Together these bound the memory. A report of a host with 16 disks has a fraction of this size.
_MOST_REPORTS, _MOST_LETTERS = 64, 256 << 10
# The check and the load start at the same moment, so the later one must wait for the result of the earlier.
_PARSING = threading.Lock()


def evidence_of(capture: Capture) -> Evidence:
    files, errors = tuple(capture.files.items()), tuple(capture.errors.items())
    if sum(len(name) + len(text) for name, text in (*files, *errors)) > _MOST_LETTERS:
        return read_evidence(capture)
    with _PARSING:
        return _remembered(files, errors)


@lru_cache(maxsize=_MOST_REPORTS)
def _remembered(files: _Texts, errors: _Texts) -> Evidence:
    return read_evidence(Capture(dict(files), dict(errors)))
