"""Tells from a command line which output it prints, and whether that is the whole of it."""

import re
import shlex
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from diskscape.core.sources.capture.cluster import FILE_SYSTEMS_XPATH
from diskscape.core.sources.capture.outputs import CLUSTER

_FILES = {
    "/etc/fstab": "fstab",
    "/proc/mounts": "mount",
    "/proc/self/mounts": "mount",
    "/etc/mtab": "mount",
    "/proc/mdstat": "mdstat",
    "/etc/os-release": "os-release",
    "/usr/lib/os-release": "os-release",
    "/etc/hostname": "hostname",
    "/proc/uptime": "uptime",
    "/usr/sap/sapservices": "sapservices",
    "/sys/class/dmi/id/product_uuid": "dmi-uuid",
}
_READERS = ("cat", "more", "less")
_FILTERS = ("grep", "egrep", "fgrep", "head", "tail", "awk", "sed", "cut", "sort")
_KEEPS_ALL = re.compile(
    r"(?:cat|more|less|tee|json_pp)(?: .*)?|column -t|jq(?: -\w+)*(?: \.[\w.]*)?|python[\d.]* -m ?json\.tool"
)
_DROPS_COMMENTS = re.compile(r"e?grep(?: -[vEe]+)+(?: (?:-e )?(?:[\^$#|()*]|\\[s|]|\[\[:space:]])+)+")
_DROPS_MEMORY = re.compile(r"e?grep(?: -[vEe]+)+ (?:(?:tmpfs|devtmpfs|cgroup2?|squashfs)\\?\|?)+")
_LVM_OPTIONS = (r"-[a-z]*[oO]|--(?:options|sort|units?|separator|reportformat)", r"-[a-z]*S.*|--(?:select|devices).*")
# Per program: the options that take a value, and those that leave rows out. So does any operand.
_OPTIONS = {
    "lvs": _LVM_OPTIONS,
    "pvs": _LVM_OPTIONS,
    "lsblk": (
        r"-[a-zA-Z]*[oxw]|--(?:output|sort|width)|-e",
        r"-[abfilmnprtJP]*[dSNIQE].*|--(?:nodeps|scsi|nvme|include|exclude|filter|dedup).*",
    ),
    "lsscsi": (r"-y", r"-[a-z]*[HN].*|--(?:hosts|no-nvme)"),
    "df": (r"-[a-zA-Z]*B|--block-size|-x", r"-[a-zA-Z]*[tl].*|--(?:type|local).*"),
    "mount": (r"-t", r"-t.*|--types.*"),
}
_HARMLESS_EXCLUSIONS = {
    ("lsblk", "-e"): r"(?:1|2|7|11)(?:,(?:1|2|7|11))*",
    ("df", "-x"): r"(?:dev)?tmpfs|squashfs|overlay",
}
_DEVICES = ("lsscsi", "lsblk", "lvs", "pvs", "mdstat", "azure-links", "mount", "df")
_CHANGES = {
    r"lv(?:create|extend|resize|reduce|convert|remove|rename) .*|pvmove .*": ("lvs", "lsblk"),
    r"umount .*|mount (?:-a|.*/.*)": ("mount", "df", "lsblk"),
    r"az vm (?:update|resize|disk (?:at|de)tach) .*": ("imds", "azure-vm"),
    r"az netappfiles (?:volume|pool) (?:update|pool-change) .*": ("azure-netapp",),
    r"pcs resource (?:create|delete|remove|update) .*|crm configure (?:primitive|delete|edit).*": (CLUSTER,),
    r"(?:systemctl )?reboot|shutdown -r.*|init 6": _DEVICES,
}
_CLUSTER_STATUS = re.compile(r"(?:pcs|crm) status.*|crm_mon.*|pcs resource(?: status| show)?")
_CLUSTER_CONFIGURATION = re.compile(
    r"(?:pcs (?:resource (?:config|show|--full)|config(?: show)?|cluster cib)|crm conf\w* show(?: xml)?"
    r"|cibadmin(?: -l| --local)? (?:-l?Ql?|--query))(?P<rest>(?: .*)?)"
)
_WHOLE_CLUSTER = re.compile(r"(?: --(?:full|all|local)| -l| (?:-o|--scope)[ =](?:resources|configuration))*")
_NAMES_OF_VM = {"-n": "name", "--name": "name", "-g": "resourceGroup", "--resource-group": "resourceGroup"}


class Command(NamedTuple):
    kind: str | None = None
    """None where only the output can tell."""
    doubt: str | None = None
    heading: str | None = None
    """A line that its parser needs and the output lacks."""
    outdates: tuple[str, ...] = ()
    """The kinds of output that no longer hold once it has run."""
    is_relevant: bool = True
    named: tuple[tuple[str, str], ...] = ()
    """What it says of the VM, under the keys of `az vm show`."""
    is_status: bool = False
    """Whether it only tells that there is a cluster, so that its failure is no loss."""


def understand(line: str) -> Command:
    pipelines = [each for each in _pipelines(line) if each[0][0] not in ("echo", "cd", "clear", "export", "date")]
    commands = [_pipeline(each) for each in pipelines]
    if len(commands) == 1:
        return commands[0]
    return Command(
        doubt=next((each.doubt for each in commands if each.doubt), None),
        outdates=tuple(kind for each in commands for kind in each.outdates),
        is_relevant=not commands or any(each.is_relevant for each in commands),
    )


def _pipelines(line: str) -> list[list[list[str]]]:
    words = _words(re.sub(r"2> ?(?:&1|/dev/null)|(?<!\S)#.*", "", line))
    pipelines: list[list[list[str]]] = [[[]]]
    for word in words:
        if word in (";", "&&", "||"):
            pipelines.append([[]])
        elif word in ("|", "|&"):
            pipelines[-1].append([])
        else:
            pipelines[-1][-1].append(word)
    return [stages for each in pipelines if (stages := [words for stage in each if (words := _unwrapped(stage))])]


def _words(line: str) -> list[str]:
    if re.search(r"""["'\\]""", line):
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";|&")
        lexer.whitespace_split, lexer.commenters = True, ""
        with suppress(ValueError):
            return list(lexer)
    return re.findall(r"[;|&]+|[^\s;|&]+", line)


def _unwrapped(words: list[str]) -> list[str]:
    start = 0
    while start < len(words) and re.fullmatch(r"sudo|env|time|command|lvm|\w+=\S*|-\w", words[start]):
        start += 2 if words[start] == "-u" else 1
    return [words[start].rpartition("bin/")[2], *words[start + 1 :]] if start < len(words) else []


def _pipeline(stages: list[list[str]]) -> Command:
    (program, *arguments), line = stages[0], " ".join(stages[0])
    if any(word.startswith(">") for stage in stages for word in stage) and program in (*_OPTIONS, *_READERS):
        return Command(is_relevant=False)
    for change, kinds in _CHANGES.items():
        if re.fullmatch(change, line):
            return Command(outdates=kinds, is_relevant=False)
    filters = [each for each in stages[1:] if not _keeps_rows(each)]
    doubt = f"it was filtered through {filters[0][0]}" if filters else None
    paths = [word for word in arguments if word in _FILES]
    # These files hold what a setting should be, which need not be what it is.
    if program in (*_FILTERS, *_READERS) and re.search(r"sysctl\.(?:conf|d)", line):
        return Command(is_relevant=False)
    if program in _FILTERS and arguments:
        if not _keeps_rows([word for word in stages[0] if word not in paths]):
            doubt = f"it was filtered through {program}"
        return Command(_FILES[paths[0]] if len(paths) == 1 else None, doubt)
    if program in _READERS:
        is_one_file = len(paths) == 1 and all(word in paths or word.startswith("-") for word in arguments)
        return Command(_FILES[paths[0]] if is_one_file else None, doubt)
    if program in _OPTIONS:
        heading = "# " + shlex.join(stages[0]) if program in ("lvs", "df") else None
        return Command(program, doubt or _selection(program, arguments), heading)
    if program in ("ls", "ll"):
        return _listing(arguments, doubt)
    if program == "uname" or (program == "hostname" and set(arguments) <= {"-s", "-f", "--fqdn", "--short"}):
        return Command(program, doubt)
    if program == "curl" and "/metadata/instance" in line:
        return Command("imds", doubt)
    if re.match(r"az vm (?:show|list|get-instance-view)(?: |$)", line):
        return _vm_query(arguments, doubt)
    if re.match(r"az netappfiles volume(?:-group)? (?:show|list)(?: |$)", line):
        return Command("azure-netapp", doubt)
    if program == "sh" and "echo firmware:" in line:
        return Command("boot", doubt)
    if program == "sysctl":
        return Command("sysctl", doubt)
    if _CLUSTER_STATUS.fullmatch(line):
        return Command(CLUSTER, is_status=True)
    if asked := _CLUSTER_CONFIGURATION.fullmatch(line):
        is_whole = _WHOLE_CLUSTER.fullmatch(asked["rest"].replace(f" --xpath {FILE_SYSTEMS_XPATH}", ""))
        return Command(CLUSTER, doubt or (None if is_whole else f"`{program}` was asked for only some resources"))
    # A script or a saved file may print anything, whereas `ssh other mount` prints the wrong thing.
    prints_anything = re.fullmatch(r"(?:ba)?sh|\./\S+|az|curl|jq|for|do|done", program)
    return Command(doubt=doubt, is_relevant=bool(prints_anything))


def _vm_query(arguments: list[str], doubt: str | None) -> Command:
    line = " ".join(arguments)
    if re.search(r"dataDisks(?:\[\*?\])?[ |]*\[(?!\*?\])", line):
        doubt = "its --query leaves out some data disks"
    elif re.search(r"managedDisk *:", line) and "writeAcceleratorEnabled:" not in line.replace(" ", ""):
        # Azure omits this setting where it is off, so its absence would be read as that.
        doubt = "its --query leaves out writeAcceleratorEnabled"
    options = pairwise(part for word in arguments for part in word.split("=", 1))
    named = ((_NAMES_OF_VM[key], name) for key, name in options if key in _NAMES_OF_VM)
    return Command("azure-vm", doubt, named=tuple(each for each in named if re.fullmatch(r"[\w.()-]+", each[1])))


def _keeps_rows(stage: list[str]) -> bool:
    line = " ".join(stage)
    inverts = any(re.fullmatch(r"-[Ee]*v[Ee]*", word) for word in stage)
    return any(each.fullmatch(line) for each in ((_DROPS_COMMENTS, _DROPS_MEMORY) if inverts else (_KEEPS_ALL,)))


def _selection(program: str, arguments: list[str]) -> str | None:
    takes_value, selects = _OPTIONS[program]
    words = iter(arguments)
    for word in words:
        value = next(words, "") if re.fullmatch(takes_value, word) else ""
        if not re.fullmatch(_HARMLESS_EXCLUSIONS.get((program, word), ".*"), value):
            return f"`{program} {word}` leaves some out"
        if re.fullmatch(selects, word) or not word.startswith("-"):
            return f"`{program} {word[:60]}` lists only some"
    return None


def _listing(arguments: list[str], doubt: str | None) -> Command:
    folders = [word.rstrip("/") for word in arguments if not word.startswith("-")]
    if not folders or not all(re.match(r"/dev/disk(?:$|/azure|/by-)", folder) for folder in folders):
        return Command(is_relevant=False)
    # Asked for one folder, ls does not name it.
    is_one_folder = len(folders) == 1 and "*" not in folders[0]
    return Command("azure-links", doubt, f"{folders[0]}:" if is_one_folder else None)
