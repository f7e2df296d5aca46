"""A capture as the body of a report."""

import json
import uuid
from typing import Any, Dict

from diskscape_agent import __version__
from diskscape_agent.collect import Capture

Report = Dict[str, Any]

# The server's limit, less room for `sent_at`.
MAX_BYTES = (16 << 20) - 1024


def build(capture: Capture, hostname: str) -> Report:
    files, errors = dict(capture.files), dict(capture.errors)
    report = {
        "format": 1,
        "report_id": str(uuid.uuid4()),
        "hostname": hostname,
        "collected_at": capture.collected_at,
        "agent_version": __version__,
        "files": files,
        "errors": errors,
    }
    while files and len(json.dumps(report)) > MAX_BYTES:
        largest = max(files, key=lambda name: len(json.dumps(files[name])))
        del files[largest]
        errors[largest] = "left out, as the report would have been too large for the server"
    return report
