"""LVM's reports. One that may be incomplete is an error: the server would take it for the whole truth."""

import json
import os
import re

from diskscape_agent.errors import AgentError
from diskscape_agent.host import Host, Output
from diskscape_agent.sources import Result, Substitute

_COLUMNS = "vg_name,lv_name,lv_path,lv_dm_path,lv_size,segtype,stripes,stripe_size,seg_start,seg_size,devices,pool_lv"
_AS_JSON = ("--reportformat", "json", "--units", "b", "--nosuffix")
_DENIED = re.compile(r"non-root user|Permission denied")


def lvs(host: Host) -> Result:
    output = host.run("lvs", "-a", "--segments", *_AS_JSON, "-o", _COLUMNS)
    if output.status == 0 or _DENIED.search(output.stderr):
        return _complete(host, output, _json_has_rows(output))
    table = host.run("lvs", "-a", "--segments", "--units", "b", "-o", _COLUMNS)
    text = _complete(host, table, bool(table.stdout.strip()))
    return Substitute("lvs.txt", text, f"lvs.txt is used instead, because {output.complaint()}")


def pvs(host: Host) -> str:
    output = host.run("pvs", *_AS_JSON)
    return _complete(host, output, _json_has_rows(output))


def _json_has_rows(output: Output) -> bool:
    try:
        # Some versions print notices before the report.
        report, _ = json.JSONDecoder().raw_decode(output.stdout[output.stdout.index("{") :])
        return any(rows for section in report["report"] for rows in section.values())
    except (ValueError, KeyError):
        return False


def _complete(host: Host, output: Output, has_rows: bool) -> str:
    if _DENIED.search(output.stderr):
        raise AgentError(f"{output.command} needs root to see every volume")
    text = output.checked()
    if not has_rows and os.geteuid() != 0:
        raise AgentError(f"{output.command} listed nothing, which proves nothing without root")
    if not has_rows and _has_active_volumes(host):
        raise AgentError(f"{output.command} listed nothing although LVM volumes are active; check LVM's device filter")
    return text


def _has_active_volumes(host: Host) -> bool:
    uuids = (host.attribute(f"/sys/block/{name}/dm/uuid") or "" for name in host.names("/sys/block"))
    return any(uuid.startswith("LVM-") for uuid in uuids)
