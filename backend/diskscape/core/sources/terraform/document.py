"""Finds a plan in a file as pipelines save it, and names what else the file is."""

import json
import re

from diskscape.core.sources.capture import UnusableCapture
from diskscape.core.sources.capture.text import decode
from diskscape.core.sources.parsing import Json

LARGEST_PLAN = 256 << 20
_HOW = "Save a plan with `terraform plan -out=tfplan`, and give the output of `terraform show -json tfplan`."
# A pipeline's log puts the time before each line, and a wrapper adds lines of its own.
_START = re.compile(r"^(?:[\d:.TZ-]{20,40} )?[ \t]{0,80}(?=\{)", re.MULTILINE)
_VERSION = re.compile(r"(\d{1,4})\.\d{1,4}")


class UnusablePlan(UnusableCapture):
    """The message names the cause."""


def plan_in(data: bytes) -> Json:
    if len(data) > LARGEST_PLAN:
        raise UnusablePlan(f"The plan is larger than {LARGEST_PLAN >> 20} MiB. Plan fewer systems at a time.")
    if data.startswith(b"PK\x03\x04"):
        raise UnusablePlan(f"This is a binary plan, or another zip file. {_HOW}")
    text = decode(data, "The plan").replace("\u00a0", " ")
    if not (start := _START.search(text)):
        raise UnusablePlan(f"The plan {'is not JSON' if text.strip() else 'is empty'}. {_HOW}")
    try:
        document, end = json.JSONDecoder().raw_decode(text, start.end())
    except (ValueError, RecursionError):
        raise UnusablePlan(f"The plan is not valid JSON, or is cut off. {_HOW}") from None
    plan = checked(document)
    if _START.search(text[end:]):
        raise UnusablePlan("The file holds more than one JSON document. Check each plan by itself.")
    return plan


def checked(document: object) -> Json:
    """A plan with nothing to do, and one that failed, have no `resource_changes`."""
    if not isinstance(document, dict):
        raise UnusablePlan(f"This is not a Terraform plan. {_HOW}")
    if "@level" in document:
        raise UnusablePlan(f"This is the log that `terraform plan -json` prints, and not the plan. {_HOW}")
    if "encrypted_data" in document:
        raise UnusablePlan(f"This is an encrypted plan or state of OpenTofu. {_HOW}")
    is_plan = document.keys() & {"resource_changes", "planned_values", "errored"}
    if not is_plan and document.keys() & {"values", "lineage", "format_version"}:
        raise UnusablePlan(f"This is a Terraform state, and not a plan. {_HOW}")
    if not is_plan or not (version := _VERSION.fullmatch(str(document.get("format_version")))):
        raise UnusablePlan(f"This is not a Terraform plan, or it has no format version. {_HOW}")
    if int(version[1]) > 1:
        raise UnusablePlan(f"The plan has format version {version[0]}. Diskscape reads the versions 0.x and 1.x.")
    return document
