"""Makes one VM, and one list of NetApp volumes, of whatever `az` was asked to print."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from diskscape.core.model.azure import vm_ids_for
from diskscape.core.sources.azure.azure_vm import parse_imds
from diskscape.core.sources.capture.outputs import Output
from diskscape.core.sources.capture.repeats import best_of
from diskscape.core.sources.capture.sniffing import decoded, json_in
from diskscape.core.sources.capture.text import normalise
from diskscape.core.sources.linux.identity import parse_dmi_uuid, parse_hostname
from diskscape.core.sources.parsing import Json, Unreadable, as_text, child


def _entries(output: Output) -> list[Any] | None:
    """None unless it is whole JSON. ARM, Resource Graph and a volume group each wrap their list."""
    document = None if output.failed else decoded(json_in(normalise(output.text)) or "")
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    wrapped = (_field(document, name) for name in ("value", "data", "volumes"))
    return next((each for each in wrapped if isinstance(each, list)), [document])


def _field(entry: Json, name: str) -> Any:
    body = {**entry, **child(entry, "properties")}
    return next((value for key, value in body.items() if key.lower() == name), None)


def _word(entry: Json, name: str) -> str:
    return (as_text(_field(entry, name)) or "").lower()


def _as_text(document: object) -> str:
    return json.dumps(document, indent=1) + "\n"


def joined_volumes(outputs: list[Output], in_order: bool = True) -> Output:
    """Each pool is listed apart. Of a volume that is described twice the later counts, if there is an order."""
    volumes: dict[str, Json] = {}
    doubt = None
    for output in outputs:
        entries = _entries(output)
        if not output.failed:
            is_paged = re.search(r'"nextLink": *"', output.text)
            doubt = doubt or output.doubt or ("Azure has more pages of it" if is_paged else None)
            doubt = doubt or ("the JSON of one list is cut off or damaged" if entries is None else None)
        for entry in entries or ():
            if isinstance(entry, dict) and _word(entry, "creationtoken"):
                key = _word(entry, "id") or json.dumps(entry)
                if not in_order and volumes.get(key, entry) != entry:
                    return output._replace(doubt="two files differ about one volume; give only one", failed=True)
                volumes[key] = entry
    if not volumes:
        return best_of(outputs)
    return Output(outputs[0].kind, _as_text({"value": list(volumes.values())}), doubt)


def _vms(output: Output) -> list[Json]:
    """Each in the form of `az vm show`, of which --query may have printed only a branch."""
    entries = _entries(output) or []
    if entries and all(isinstance(each, dict) and _field(each, "lun") is not None for each in entries):
        is_list = (json_in(normalise(output.text)) or "").lstrip().startswith("[")
        entries = [entries] if is_list else []
    return [dict(output.named) | vm for each in entries if (vm := _whole(each))]


def _whole(branch: object) -> Json | None:
    if isinstance(branch, list):
        return {"storageProfile": {"dataDisks": branch}}
    if not isinstance(branch, dict):
        return None
    if _field(branch, "storageprofile") or _field(branch, "hardwareprofile"):
        return branch
    if _field(branch, "ostype") and _field(branch, "caching"):
        return {"storageProfile": {"osDisk": branch}}
    profiles = {
        "storageProfile": {name: _field(branch, name.lower()) for name in ("dataDisks", "osDisk")},
        "hardwareProfile": {"vmSize": _field(branch, "vmsize")},
    }
    shown = {name: {key: part for key, part in parts.items() if part is not None} for name, parts in profiles.items()}
    return branch | {name: parts for name, parts in shown.items() if parts} if any(shown.values()) else None


def _identity(vm: Json) -> str:
    group = re.search(r"/resourcegroups/([^/]+)", _word(vm, "id"))
    name = _word(vm, "name") or _word(vm, "id").rpartition("/")[2]
    return f"{group[1] if group else _word(vm, 'resourcegroup')}/{name}" if name else _word(vm, "vmid")


def joined_vms(outputs: list[Output]) -> Output:
    """A list with one entry for each VM. A later run adds to an earlier one, or replaces what both show."""
    vms: dict[str, Json] = {}
    for output in outputs:
        described = [] if output.doubt else _vms(output)
        for place, vm in enumerate(described):
            identity = _identity(vm) or (f"entry {place}" if len(described) > 1 else "")
            earlier = {} if _field(vm, "vmid") else vms.get(identity, {})
            storage = child(earlier, "storageProfile") | child(vm, "storageProfile")
            vms[identity] = earlier | vm | ({"storageProfile": storage} if storage else {})
    if len(vms) > 1:
        vms.pop("", None)
    return Output(outputs[0].kind, _as_text(list(vms.values()))) if vms else best_of(outputs)


def own_vm(output: Output, files: Mapping[str, str]) -> Output:
    """The VM that the other `files` are of. The only one that is described is taken to be it."""
    vms = _vms(output)
    if len(vms) > 1:
        sign, matches = _matches(vms, files)
        if len(matches) != 1:
            cause = f"{len(matches) or 'none'} of them have {sign}" if sign else "nothing shows which host this is"
            doubt = f"several VMs are described, and {cause}; give only this host's, as az vm show prints it"
            return output._replace(doubt=doubt, failed=True)
        vms = matches
    return output._replace(text=_as_text(vms[0])) if vms and not output.doubt else output


def _matches(vms: list[Json], files: Mapping[str, str]) -> tuple[str | None, list[Json]]:
    """By the surest sign that both the host and the list show."""
    resource_id, vm_ids, host = None, set[str | None](), None
    with suppress(Unreadable):
        vm_ids |= set(vm_ids_for(parse_dmi_uuid(files.get("dmi-uuid.txt", ""))))
    with suppress(Unreadable):
        imds = parse_imds(normalise(files.get("imds.json", "")))
        resource_id, vm_ids = imds.resource_id, vm_ids | {imds.vm_id} - {None}
    with suppress(Unreadable):
        host = parse_hostname(normalise(files.get("hostname.txt", ""))).lower().partition(".")[0]
    if resource_id and any(_word(vm, "id") for vm in vms):
        return "the resource id in the host's metadata", [vm for vm in vms if _word(vm, "id") == resource_id]
    if vm_ids and any(_word(vm, "vmid") for vm in vms):
        return "the host's VM id", [vm for vm in vms if _word(vm, "vmid") in vm_ids]
    return host and f"the name {host}", [vm for vm in vms if host in _names(vm)]


def _names(vm: Json) -> tuple[str, str]:
    profile = _field(vm, "osprofile")
    computer = _word(profile if isinstance(profile, dict) else vm, "computername")
    return _word(vm, "name"), computer.partition(".")[0]
