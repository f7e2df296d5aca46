"""Tells whether two captures differ in more than counters, used space, uptime, timestamps and benchmarks."""

import hashlib
import json
import re

from diskscape.core.capture import Capture
from diskscape.core.capture.outputs import is_of_benchmark

_VOLATILE = {
    "uptime.txt": r"(?s).+",
    "lsscsi.txt": r"io(?:done|request|err|tmo)_cnt=\S+",
    "df.txt": r"(?<=\s)[\d.,]+[A-Za-z]? +[\d.,]+[A-Za-z]? +\d+%",
    "azure-links.txt": r"\w{3} +\d+ +(?:\d\d:\d\d|\d{4})(?= )",
    "mdstat.txt": r"(?m)^ +(?:\[[=>.]+\]|bitmap:).*$",
}
_FIXED_FILES_BELOW = "/sybase/"


def fingerprint(capture: Capture) -> str:
    masked = {name: _masked(name, text) for name, text in capture.files.items() if not is_of_benchmark(name)}
    return hashlib.sha256(json.dumps([masked, sorted(capture.errors)], sort_keys=True).encode()).hexdigest()


def _masked(name: str, text: str) -> str:
    if name == "sap-folders.json":
        return _without_growing_files(text)
    # Columns widen as their figures grow, so spacing is masked too.
    return " ".join(re.sub(_VOLATILE[name], "", text).split()) if name in _VOLATILE else text


def _without_growing_files(text: str) -> str:
    """ASE devices are preallocated; the files of other databases grow and rotate, which is used space."""
    try:
        listing = json.loads(text)
        for folder in listing["folders"]:
            if not folder["path"].startswith(_FIXED_FILES_BELOW):
                folder.pop("files", None)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return text
    return json.dumps(listing)
