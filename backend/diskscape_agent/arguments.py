"""The command line's grammar and help."""

import argparse
import os
import re
from typing import Callable, Sequence, TypeVar

from diskscape_agent import __version__, urls
from diskscape_agent.bench import plan, profiles, sizes
from diskscape_agent.client import checked_token, read_token_file
from diskscape_agent.config import DEFAULT_CONFIG_DIR, DEFAULT_STATE_DIR
from diskscape_agent.errors import AgentError
from diskscape_agent.host import DEFAULT_TIMEOUT
from diskscape_agent.sampler import SUMMARY as SAMPLE_SUMMARY

T = TypeVar("T")

_EXIT_CODES = "exit status: 0 done, 1 failed, 2 bad usage, 3 the enrolment waits for an administrator"
_EXAMPLES = {
    "collect": ["collect --output capture.tar.gz"],
    "enrol": [
        "enrol --server https://diskscape.example.com --token-file /root/token",
        "enrol --server https://diskscape.example.com --token-file - --ca-file ca.pem < token",
    ],
    "push": ["push", "push --capture capture.tar.gz --server https://diskscape.example.com --token-file token"],
    "bench": ["bench /hana/data --dry-run", "bench /hana/log --profile log-latency --yes --format json"],
    "doctor": ["doctor", "doctor --format json"],
    "upgrade": ["upgrade", "upgrade --this-file", "upgrade --this-file --sampler off"],
    "uninstall": ["uninstall"],
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="diskscape-agent",
        description="Report this host's disk layout to Diskscape.\nRun it as root: LVM shows nothing otherwise.",
        epilog=_epilog([_EXAMPLES[name][0] for name in ("enrol", "doctor", "collect")]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=_epilog(_EXAMPLES[name]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    collect = command("collect", "write a capture of this host, and send nothing")
    collect.add_argument(
        "--output", metavar="PATH", required=True, type=_path, help="a folder, or a file ending in .tar.gz or .zip"
    )

    enrol = command("enrol", "get this host's credential, install the timer and send a first report")
    _add_server_options(enrol, "an enrolment token", "DISKSCAPE_ENROLMENT_TOKEN")
    enrol.add_argument("--no-timer", action="store_true", help="install nothing; you run 'push' yourself")

    push = command("push", "collect and send a report, after any that still wait")
    _add_server_options(push, "an operator's API token, to push without enrolment", "DISKSCAPE_TOKEN")
    push.add_argument("--capture", metavar="PATH", type=_path, help="send what 'collect' wrote earlier instead")

    bench = command("bench", "measure a volume with fio, on a scratch file, and send the result")
    _add_bench_options(bench)
    _add_server_options(bench, "an operator's API token, to send without enrolment", "DISKSCAPE_TOKEN")

    commands.add_parser("sample", help=SAMPLE_SUMMARY)  # Only to list it: it reads its own options.

    doctor = command("doctor", "test what the agent depends on, and say how to fix what fails")

    upgrade = command("upgrade", "replace the installed agent and its units with the server's")
    upgrade.add_argument("--this-file", action="store_true", help="install the running file, and download nothing")
    upgrade.add_argument("--sha256", metavar="HEX", type=_sha256, help="refuse an agent with another checksum")

    uninstall = command("uninstall", "remove the agent, its timer, its sampler and its credential")
    uninstall.add_argument("--force", action="store_true", help="drop reports that still wait")

    for each in (enrol, upgrade):
        each.add_argument(
            "--sampler", choices=("on", "off"), help="whether to sample the load (default: as before, and on at first)"
        )
    for each in (bench, doctor):
        each.add_argument("--format", choices=("text", "json"), default="text", help="the output format")
    for each in (enrol, push, bench, doctor, upgrade, uninstall):
        _add_folder_options(each)
    for each in (collect, enrol, push, bench, doctor):
        _add_collection_options(each)
    for each in commands.choices.values():
        each.add_argument("--root", metavar="DIR", type=_folder, default="/", help="use DIR instead of /, for tests")

    options = parser.parse_args(argv)
    if options.command is None:
        parser.error("name a command: " + ", ".join(commands.choices))
    if getattr(options, "token_from_file", None):
        options.token = options.token_from_file
    exported = os.environ.get("DISKSCAPE_TOKEN", "").strip()
    options.token_is_exported = getattr(options, "token", None) == exported
    if options.command == "enrol" and not (options.server and options.token):
        enrol.error('--server and --token are needed; the dashboard\'s "Add host" page gives the whole line')
    if options.command == "bench" and options.server and options.output:
        bench.error("--output sends nothing, so it takes no --server; send the capture later with 'push --capture'")
    if options.command in ("push", "bench") and options.server and not options.token:
        commands.choices[options.command].error(
            "--server needs --token or DISKSCAPE_TOKEN; the host's own credential goes only to its own server"
        )
    return options


def _epilog(examples: Sequence[str]) -> str:
    lines = "".join(f"  diskscape-agent {example}\n" for example in examples)
    return f"examples:\n{lines}\n{_EXIT_CODES}"


def _add_bench_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("mount", metavar="MOUNT", type=_path, help="the volume's mount point")
    add(
        "--profile",
        metavar="NAME",
        choices=profiles.NAMES,
        default=profiles.GO_LIVE,
        help="one of %(choices)s (default %(default)s, which picks by the mount's role)",
    )
    add(
        "--size",
        type=_checked(sizes.parse),
        default=plan.DEFAULT_SIZE,
        help=f"size of the scratch file, such as 512M or 30G (default {plan.DEFAULT_SIZE // sizes.GIB}G)",
    )
    add(
        "--runtime",
        metavar="SECONDS",
        type=_runtime,
        default=plan.DEFAULT_RUNTIME,
        help="length of each run (default %(default)s)",
    )
    add("--warm", action="store_true", help="read the scratch file once first, to fill Azure's host cache")
    add("--force", action="store_true", help="run even though a database may be using the volume or its disks")
    add("--yes", action="store_true", help="do not ask before writing")
    add("--output", metavar="PATH", type=_path, help="write the result as a capture, and send nothing")
    add("--dry-run", action="store_true", help="print the job files, and write nothing")


def _add_server_options(parser: argparse.ArgumentParser, token: str, variable: str) -> None:
    add = parser.add_argument
    add("--server", metavar="URL", type=_checked(urls.server_url), help="such as https://diskscape.example.com")
    given = parser.add_mutually_exclusive_group()
    given.add_argument(
        "--token",
        type=_checked(checked_token),
        default=os.environ.get(variable) or None,
        help=f"{token}; or set {variable}, which 'ps' does not show",
    )
    given.add_argument(
        "--token-file",
        metavar="FILE",
        dest="token_from_file",
        type=_checked(read_token_file),
        help="read the token from FILE, or from standard input if FILE is -",
    )
    add("--ca-file", metavar="FILE", type=_path, help="trust this CA (PEM) instead of the system's")
    add("--proxy", metavar="URL", type=_checked(urls.proxy_url), help="an HTTP proxy; https_proxy is not read")


def _add_folder_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config-dir", metavar="DIR", type=_path, help=f"where the credential is kept (default {DEFAULT_CONFIG_DIR})")
    add("--state-dir", metavar="DIR", type=_path, help=f"where reports wait (default {DEFAULT_STATE_DIR})")


def _add_collection_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--timeout",
        metavar="SECONDS",
        type=_seconds,
        default=DEFAULT_TIMEOUT,
        help="give up on a file after this long (default %(default)g)",
    )
    add("--imds-url", metavar="URL", type=_checked(urls.imds_url), help="ask this metadata service instead of Azure's")


def _checked(check: Callable[[str], T]) -> Callable[[str], T]:
    def convert(text: str) -> T:
        try:
            return check(text)
        except AgentError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def _path(text: str) -> str:
    if not text:  # Most likely an unset shell variable, not a wish for the current folder.
        raise argparse.ArgumentTypeError("the path is empty")
    return os.path.abspath(text)


def _folder(text: str) -> str:
    if not os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return text


def _sha256(text: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", text):
        raise argparse.ArgumentTypeError("give the 64 digits that sha256sum prints")
    return text.lower()


def _runtime(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= plan.LONGEST_RUNTIME):
        raise argparse.ArgumentTypeError(f"give a whole number of seconds from 1 to {plan.LONGEST_RUNTIME}")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= 3600:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a number of seconds above 0 and up to 3600")
