"""The command line's grammar and help."""

import argparse
import os
from typing import Callable, Optional, Sequence

from diskscape_agent import __version__, urls
from diskscape_agent.client import checked_token
from diskscape_agent.config import DEFAULT_CONFIG_DIR, DEFAULT_STATE_DIR
from diskscape_agent.errors import AgentError
from diskscape_agent.host import DEFAULT_TIMEOUT

_EXIT_CODES = "exit status: 0 done, 1 failed, 2 bad usage, 3 the enrolment waits for an administrator"


def parse(argv: Optional[Sequence[str]]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="diskscape-agent",
        description="Report this host's disk layout to Diskscape. Run it as root: LVM shows nothing otherwise.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, epilog=_EXIT_CODES, allow_abbrev=False)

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

    for each in (collect, enrol, push):
        _add_collection_options(each)

    options = parser.parse_args(argv)
    if options.command is None:
        parser.error("name a command: collect, enrol or push")
    if options.command == "enrol" and not (options.server and options.token):
        enrol.error('--server and --token are needed; the dashboard\'s "Add host" page gives the whole line')
    if options.command == "push" and options.server and not options.token:
        push.error("--server needs --token or DISKSCAPE_TOKEN; the host's own credential goes only to its own server")
    return options


def _add_server_options(parser: argparse.ArgumentParser, token: str, variable: str) -> None:
    add = parser.add_argument
    add("--server", metavar="URL", type=_checked(urls.server_url), help="such as https://diskscape.example.com")
    add(
        "--token",
        type=_checked(checked_token),
        default=os.environ.get(variable) or None,
        help=f"{token}; or set {variable}, which 'ps' does not show",
    )
    add("--ca-file", metavar="FILE", type=_path, help="trust this CA (PEM) instead of the system's")
    add("--proxy", metavar="URL", type=_checked(urls.proxy_url), help="an HTTP proxy; https_proxy is not read")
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
    add("--root", metavar="DIR", type=_folder, default="/", help="take DIR for the file system's root, for tests")


def _checked(check: Callable[[str], str]) -> Callable[[str], str]:
    def convert(text: str) -> str:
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


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= 3600:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a number of seconds above 0 and up to 3600")
