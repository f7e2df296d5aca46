"""The kinds of output that a capture holds, and the file name that each goes by."""

from typing import NamedTuple

CLUSTER = "pacemaker-filesystems"
TYPED_KINDS = (
    *("hostname", "uname", "os-release", "dmi-uuid", "uptime", "sapservices"),
    *("lsscsi", "lsblk", "lvs", "pvs", "mdstat", "azure-links", "mount", "fstab", "df", "imds", "azure-vm"),
    *("azure-netapp", "sysctl", "boot", CLUSTER),
)
_ALWAYS_JSON = ("pvs", "imds", "azure-vm", "azure-netapp", CLUSTER)
_TEXT_OR_JSON = ("lsblk", "lvs")
AGENT_FILES = (
    *("sysfs.json", "sap-folders.json", "nics.json"),
    *("systemd-mounts.txt", "autofs.txt", "fstrim.txt", "agent.json", "asm-headers.json"),
)
BENCHMARK_INDEX, BENCHMARK_FOLDER = "bench.json", "fio"
LOAD_FOLDER = "io"


def is_of_benchmark(name: str) -> bool:
    return name == BENCHMARK_INDEX or name.startswith(f"{BENCHMARK_FOLDER}/")


def is_load_file(name: str) -> bool:
    return name.startswith(f"{LOAD_FOLDER}/")


def names_of(kind: str) -> tuple[str, ...]:
    if kind in _TEXT_OR_JSON:
        return f"{kind}.json", f"{kind}.txt"
    return (f"{kind}.json" if kind in _ALWAYS_JSON else f"{kind}.txt",)


KIND_OF_FILE = {name: kind for kind in TYPED_KINDS for name in names_of(kind)}


class Output(NamedTuple):
    """What one run of a command printed."""

    kind: str
    text: str
    doubt: str | None = None
    """Why rows may be missing."""
    failed: bool = False
    """Whether `text` is of no use. `doubt` then says why."""
    host: str | None = None
    """The host that the prompt named."""
    named: tuple[tuple[str, str], ...] = ()
    """What the command says of the VM, under the keys of `az vm show`."""
    is_open_ended: bool = False
    """Whether it is a list that ends with its text, so that more lines may have followed."""

    @property
    def name(self) -> str:
        is_json = not self.failed and any(line.lstrip().startswith("{") for line in self.text.split("\n"))
        return names_of(self.kind)[0 if is_json else -1]
