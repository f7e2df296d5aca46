"""Tells whether two captures differ in more than what moves by itself."""

import hashlib
import json
import re

from diskscape.core.sources.capture import Capture
from diskscape.core.sources.capture.outputs import is_load_file, is_of_benchmark

_ALL, _SYNC_PROGRESS = re.compile(r"(?s).+"), re.compile(r"(?m)^ +(?:\[[=>.]+\]|bitmap:).*$")
_SPACE_FIGURES = re.compile(r" \d[\d.,]*+[A-Za-z]? ++\d[\d.,]*+[A-Za-z]? ++\d++%|Inodes(?s:.*)")
_VOLATILE = {
    "uptime.txt": _ALL,
    "lsscsi.txt": re.compile(r"io(?:done|request|err|tmo)_cnt=\S+"),
    "df.txt": _SPACE_FIGURES,
    "azure-links.txt": re.compile(r"\w{3} ++\d++ ++(?:\d\d:\d\d|\d{4})(?= )"),
    "mdstat.txt": _SYNC_PROGRESS,
}
_FIXED_FILES_BELOW = "/sybase/"


def fingerprint(capture: Capture) -> str:
    """Blind to counters, used space, uptime, timestamps, benchmarks and load. It decides which evidence is kept."""
    files = {name: text for name, text in capture.files.items() if not is_load_file(name)}
    masked = {name: _masked(name, text) for name, text in files.items() if not is_of_benchmark(name)}
    errors = sorted(name for name in capture.errors if not is_load_file(name))
    return hashlib.sha256(json.dumps([masked, errors], sort_keys=True).encode()).hexdigest()


def _masked(name: str, text: str) -> str:
    if name == "sap-folders.json":
        return _without_growing_files(text)
    # Columns widen as their figures grow, so spacing is masked too.
    return " ".join(_VOLATILE[name].sub("", text).split()) if name in _VOLATILE else text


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
