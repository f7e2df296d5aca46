"""Makes one capture of files and pastes, under the usual file names. What is not recognised is left out."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from diskscape.core.model.gaps import PASTE
from diskscape.core.sources.capture import MAX_LINES, Capture, UnusableCapture, count_lines, is_too_much_json
from diskscape.core.sources.capture.azure import joined_vms, joined_volumes, own_vm
from diskscape.core.sources.capture.outputs import (
    AGENT_FILES,
    BENCHMARK_FOLDER,
    CLUSTER,
    KIND_OF_FILE,
    LOAD_FOLDER,
    TYPED_KINDS,
    Output,
    is_load_file,
    is_of_benchmark,
    names_of,
)
from diskscape.core.sources.capture.repeats import JOINED, best_of, worth
from diskscape.core.sources.capture.text import plain
from diskscape.core.sources.capture.transcript import output_in, outputs_in

ERRORS_FILE = "errors.json"
_FROM_ANYWHERE = ("azure-vm", "azure-netapp", CLUSTER)
_JOINERS: Mapping[str, Callable[[list[Output]], Output]] = {"azure-vm": joined_vms, "azure-netapp": joined_volumes}
# A host's own folder may be named io.
_USUAL = {*KIND_OF_FILE, *AGENT_FILES, ERRORS_FILE}
_OTHER_NAMES = {"mounts": "mount", "mtab": "mount", "product-uuid": "dmi-uuid"}
_ROOT_MOUNT = re.compile(r"(?m)\son\s+/\s+type\s|^ *\S+\s+/\s")


def assemble(files: Mapping[str, str], pasted: str = "") -> Capture:
    """`files` are by their path. A paste is taken to be newer than any of them."""
    if sum(map(count_lines, files.values())) > MAX_LINES:
        raise UnusableCapture(f"the files have more than {MAX_LINES:,} lines")
    files = _of_one_folder({path: text for path, text in files.items() if not _is_litter(path)})
    kept = {
        name: text for name, text in files.items() if name in AGENT_FILES or is_of_benchmark(name) or is_load_file(name)
    }
    errors = _errors(files.get(ERRORS_FILE, "{}"))
    named = {name: output_in(text, KIND_OF_FILE[name]) for name, text in files.items() if name in KIND_OF_FILE}
    loose = [
        _best_by_kind(_outputs_of_file(name, text))
        for name, text in files.items()
        if name not in {*kept, *named, ERRORS_FILE}
    ]
    from_paste = _best_by_kind(printed := outputs_in(pasted))
    if printed and printed[-1].is_open_ended:
        errors[PASTE] = "may be cut short, since no prompt follows its last output"
    for kind in TYPED_KINDS:
        rivals = [each[kind] for each in loose if kind in each]
        newest = from_paste.get(kind)
        if kind == "azure-netapp" and (pools := [*rivals, *(each for each in named.values() if each.kind == kind)]):
            newest = joined_volumes([joined_volumes(pools, in_order=False), *filter(None, [newest])])
            named[newest.name] = newest
        elif newest and not newest.failed:
            named = {name: output for name, output in named.items() if output.kind != kind}
            errors = {name: why for name, why in errors.items() if name not in names_of(kind)}
            named[newest.name] = newest
        elif not named.keys() & names_of(kind) and (output := _undisputed(rivals) if rivals else newest):
            named[output.name] = output
    if host := _host_of(list(named.values())):
        kept["hostname.txt"] = f"{host}\n"
    # The VM comes last, since the others tell which one it is.
    for name, output in sorted(named.items(), key=lambda each: each[1].kind == "azure-vm"):
        output = own_vm(output, kept) if output.kind == "azure-vm" else output
        if not output.failed:
            kept[name] = output.text
        if doubt := output.doubt or _evident_gap(output):
            errors.setdefault(name, doubt)
    return Capture(kept, errors)


def _is_litter(path: str) -> bool:
    return any(part == "__MACOSX" or part.startswith("._") for part in path.split("/"))


def _of_one_folder(files: Mapping[str, str]) -> dict[str, str]:
    """The highest folder that holds outputs. Folders side by side may be of different hosts."""
    folders: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for path, text in files.items():
        parts = tuple(part for part in path.replace("\\", "/").split("/") if part not in ("", "."))
        cut = -2 if parts[-2:-1] in ((BENCHMARK_FOLDER,), (LOAD_FOLDER,)) and parts[-1] not in _USUAL else -1
        folders[parts[:cut]]["/".join(parts[cut:])] = text
    if len(folders) > 1:
        folders = {folder: inside for folder, inside in folders.items() if _holds_outputs(inside)}
    highest = sorted(folder for folder in folders if len(folder) == min(map(len, folders)))
    if len(highest) > 1:
        names = " and ".join("/".join(folder) for folder in highest[:2])
        raise UnusableCapture(f"there are outputs in several folders, such as {names}; give one host's at a time")
    return folders[highest[0]] if highest else {}


def _holds_outputs(files: Mapping[str, str]) -> bool:
    return any(name in KIND_OF_FILE or _outputs_of_file(name, text) for name, text in files.items())


def _outputs_of_file(name: str, text: str) -> list[Output]:
    stem = name.lower().partition(".")[0].replace("_", "-")
    kind = _OTHER_NAMES.get(stem, stem)
    found = outputs_in(text)
    # A name vouches only for text that shows no other kind, and only the name tells /proc/mounts from fstab.
    alike = {"mount", "fstab"} if kind in ("mount", "fstab") else {kind}
    if (
        kind in TYPED_KINDS
        and kind not in (*_FROM_ANYWHERE, "imds", "pvs")
        and all(each.kind in alike for each in found)
    ):
        return found if found and found[0].kind == kind else [output_in(text, kind)]
    return found


def _best_by_kind(outputs: list[Output]) -> dict[str, Output]:
    _host_of(outputs)
    by_kind = defaultdict(list)
    for output in outputs:
        by_kind[output.kind].append(output)
    best = {kind: _JOINERS.get(kind, best_of)(runs) for kind, runs in by_kind.items()}
    if len({vm.lower() for each in by_kind["imds"] for vm in re.findall(r'"vmId": *"([^"]+)"', each.text)}) > 1:
        best["imds"] = best["imds"]._replace(doubt="several VMs are described; give only this host's", failed=True)
    return best


def _undisputed(rivals: list[Output]) -> Output:
    """Files have no order, so nothing tells which of two that differ is the newer, or this host's."""
    best = best_of(rivals)
    if best.kind not in JOINED and len({each.text for each in rivals if worth(each) == worth(best)}) > 1:
        return best._replace(doubt="several files hold different outputs of this kind; give only one", failed=True)
    return best


def _evident_gap(output: Output) -> str | None:
    if output.kind == "mount" and output.text.strip() and not _ROOT_MOUNT.search(plain(output.text)):
        return "it lacks the mount of /, so it is only a part of the list"
    return None


def _host_of(outputs: list[Output]) -> str | None:
    """The host that prompts and `uname` name. `az` may well be run elsewhere, and `pcs` on another node."""
    hosts = [each.host for each in outputs if each.host and each.kind not in _FROM_ANYWHERE and not each.failed]
    distinct = sorted({host.lower().partition(".")[0] for host in hosts})
    if len(distinct) > 1:
        raise UnusableCapture(
            f"the outputs come from several hosts, {distinct[0]} and {distinct[1]}; give one host's at a time"
        )
    unames = (re.search(r"(?m)^Linux (\S+) \d", each.text) for each in outputs if each.kind == "uname")
    return next((found[1] for found in unames if found), hosts[0] if hosts else None)


def _errors(text: str) -> dict[str, str]:
    if is_too_much_json(text):
        raise UnusableCapture(f"{ERRORS_FILE} is too large")
    try:
        return {str(name): str(why) for name, why in json.loads(text).items()}
    except (ValueError, AttributeError, RecursionError):
        raise UnusableCapture(f"{ERRORS_FILE} is not a JSON object of file names and reasons") from None
