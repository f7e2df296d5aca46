"""Trying each thing that the agent depends on, and naming the cure. It changes nothing and sends no report."""

import json
import os
import platform
import ssl
import time
from typing import Iterable, Iterator, List, NamedTuple, Optional, Tuple

from diskscape_agent import __version__, config, install, units
from diskscape_agent.client import Client
from diskscape_agent.collect import Capture, collect
from diskscape_agent.enrol import is_clone
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import Host
from diskscape_agent.isolation import isolated
from diskscape_agent.push import ENROL_AGAIN, ask_about_credential, every_spool, host_spool
from diskscape_agent.sampler import files, service

OK, WARNING, FAILED = "ok", "warning", "failed"

_SUDO = "Run it with sudo"
_PACKAGES = {"lsscsi": "lsscsi", "lsblk": "util-linux", "lvs": "lvm2", "pvs": "lvm2"}
# Without the first, LUNs come from the udev links or sysfs. A host without the others has no LVM.
_OPTIONAL_COMMANDS = ("lsscsi", "lvs", "pvs")
_LEAST_FREE_BYTES = 1 << 20
_OLDEST_SAMPLE_SECONDS = 60


class Check(NamedTuple):
    name: str
    status: str
    found: str
    cure: Optional[str] = None


def examine(host: Host, config_dir: str, state_dir: str) -> List[Check]:
    saved, enrolment = _enrolment(config_dir)
    if saved and not host.imds_url:
        host.imds_url = saved.imds_url
    capture = collect(host)
    checks = [_runtime(host), *_collection(capture), _metadata(capture), enrolment]
    if saved:
        checks += _server(saved, capture)
    return [*checks, _schedule(host, config_dir, state_dir), _sampler(host, config_dir), _spool(state_dir)]


def as_text(checks: List[Check]) -> str:
    width = max(len(check.name) for check in checks)
    lines = []
    for check in checks:
        lines.append(f"{check.status:7}  {check.name:{width}}  {check.found}")
        if check.cure:
            lines.append(f"{'':7}  {'':{width}}  Fix: {check.cure}")
    return "\n".join(lines)


def as_json(checks: List[Check]) -> str:
    return json.dumps({"ok": passed(checks), "checks": [check._asdict() for check in checks]}, indent=2)


def passed(checks: List[Check]) -> bool:
    return all(check.status != FAILED for check in checks)


def _runtime(host: Host) -> Check:
    found = f"{__version__} on Python {platform.python_version()} with {ssl.OPENSSL_VERSION}"
    if os.geteuid() != 0 and not host.root:
        return Check("agent", FAILED, f"{found}, but not as root, so LVM and the DMI UUID are hidden", _SUDO)
    return Check("agent", OK, found)


def _collection(capture: Capture) -> Iterator[Check]:
    yield Check("collection", OK, f"{len(capture.files)} files were read")
    for name, why in capture.errors.items():
        command = why.partition(" ")[0]
        if name == "imds.json":
            continue
        if why == f"{command} is not installed":
            package = _PACKAGES.get(command, f"that holds {command}")
            cure = f"Install the package {package}" + (", if this host uses LVM" if package == "lvm2" else "")
            yield Check(name, WARNING if command in _OPTIONAL_COMMANDS else FAILED, why, cure)
        elif "timed out" in why:
            yield Check(name, FAILED, why, "Look for a dead NFS server or a suspended disk in 'dmesg', and fix it")
        elif os.geteuid() != 0 and ("root" in why or "Permission denied" in why):
            yield Check(name, FAILED, why, _SUDO)
        else:
            partly_read = name in capture.files or name.replace(".json", ".txt") in capture.files
            yield Check(name, WARNING if partly_read else FAILED, why, "Run that command, or read that file, as root")
    unreadable = json.loads(capture.files.get("sap-folders.json", "{}")).get("unreadable")
    if unreadable:
        cure = "See whether 'ls' as root hangs or is denied there, as on NFS that maps root to nobody"
        yield Check("sap-folders.json", WARNING, "not fully read: " + ", ".join(unreadable[:10]), cure)


def _metadata(capture: Capture) -> Check:
    if "imds.json" in capture.files:
        return Check("metadata", OK, "the metadata service describes this VM")
    if "imds.json" in capture.errors:
        cure = "Let root reach the metadata service directly on port 80, past any firewall or transparent proxy"
        return Check("metadata", FAILED, capture.errors["imds.json"], cure)
    cure = "None, unless this is an Azure VM: then see why /sys/class/dmi/id/chassis_asset_tag cannot be read"
    return Check("metadata", WARNING, "not asked, as the DMI asset tag is not Azure's", cure)


def _enrolment(config_dir: str) -> Tuple[Optional[config.Config], Check]:
    path = os.path.join(config_dir, config.ACTIVE)
    try:
        saved = config.load(config_dir)
    except (AgentError, OSError) as error:
        cure = _SUDO if isinstance(error, PermissionError) else ENROL_AGAIN
        return None, Check("enrolment", FAILED, describe(error), cure)
    if saved is None:
        return None, Check("enrolment", FAILED, f"there is no {path}", 'Run the commands on the "Add host" page')
    if os.stat(path).st_mode & 0o077:
        cure = f"chmod 600 {path}; if someone may have read it, revoke the credential and enrol again"
        return saved, Check("enrolment", FAILED, f"other users have access to {path}", cure)
    return saved, Check("enrolment", OK, f"with {saved.server}")


def _server(saved: config.Config, capture: Capture) -> List[Check]:
    try:
        answer = ask_about_credential(Client(saved.server, saved.ca_pem, saved.proxy), saved.secret)
    except AgentError as error:
        if "certificate" in str(error).lower():
            cure = "Check this host's clock and the certificate's name; for another CA, enrol again with --ca-file"
        else:
            cure = "Check that the server runs, and DNS and firewalls; for another proxy, enrol again with --proxy"
        return [Check("server", FAILED, str(error), cure)]
    if answer.status not in (401, 409, 422):
        cure = "Run 'diskscape doctor' on the server, and check any proxy in front of it. Reports wait here meanwhile"
        return [Check("server", FAILED, answer.explain(), cure)]
    accept = "Have an administrator accept this host on the Hosts page"
    if answer.status != 422:
        credential = Check("credential", FAILED, answer.explain(), ENROL_AGAIN if answer.status == 401 else accept)
    elif is_clone(saved, capture.files.get("dmi-uuid.txt", "").strip()):
        credential = Check("credential", FAILED, "it was made on another VM, of which this is a clone", accept)
    else:
        credential = Check("credential", OK, "the server accepts it")
    return [Check("server", OK, f"{saved.server} answers"), credential]


def _schedule(host: Host, config_dir: str, state_dir: str) -> Check:
    if not os.path.isfile(host.path(install.PROGRAM)):
        cure = "Enrol without --no-timer, unless you run 'push' yourself"
        return Check("schedule", WARNING, f"there is no {host.path(install.PROGRAM)}", cure)
    if os.path.isfile(host.path(install.CRON_FILE)):
        return Check("schedule", OK, f"{install.CRON_FILE} exists")
    if not host.has_systemd():
        cure = f"Put this line in {install.CRON_FILE}: {install.cron_line(host, config_dir, state_dir)}"
        return Check("schedule", FAILED, "there is neither systemd nor a cron file", cure)
    try:
        running, enabled, failed = (
            _systemd_says(host, "is-active", units.TIMER_NAME),
            _systemd_says(host, "is-enabled", units.TIMER_NAME),
            _systemd_says(host, "is-failed", units.SERVICE_NAME),
        )
    except AgentError as error:
        return Check("schedule", FAILED, str(error), "See why 'systemctl status' does not answer")
    if not (running and enabled):
        found = f"{units.TIMER_NAME} " + ("will not start after a reboot" if running else "is not running")
        return Check("schedule", FAILED, found, f"systemctl enable --now {units.TIMER_NAME}")
    if failed:
        return Check("schedule", WARNING, "the timer's last run failed", "Read why: journalctl -u diskscape-agent")
    return Check("schedule", OK, f"{units.TIMER_NAME} is running")


def _sampler(host: Host, config_dir: str) -> Check:
    """At worst a warning, as reports arrive without it."""
    if service.is_off(config_dir):
        return Check("sampler", OK, "it is turned off")
    turn_on, read_why = "Run 'upgrade --this-file --sampler on'", "Read why: journalctl -u diskscape-sampler"
    try:
        obstacle, installed = service.obstacle(host), os.path.isfile(host.path(service.UNIT))
        if obstacle and installed and host.has_systemd():
            return Check("sampler", WARNING, f"it should not run, as {obstacle}", "Run 'upgrade --this-file'")
        if obstacle:
            return Check("sampler", OK, f"it is not used here, as {obstacle}")
        if not installed:
            cure = turn_on if os.path.isfile(host.path(install.PROGRAM)) else "Enrol without --no-timer"
            return Check("sampler", WARNING, "it is not installed, so reports carry no load", cure)
        if not _systemd_says(host, "is-enabled", units.SAMPLER_NAME):
            return Check("sampler", WARNING, f"{units.SAMPLER_NAME} will not start after a reboot", turn_on)
        if not _systemd_says(host, "is-active", units.SAMPLER_NAME):
            return Check("sampler", WARNING, f"{units.SAMPLER_NAME} is not running", f"{read_why}. {turn_on}")
        if not _has_recent_sample(host.path(files.FOLDER)):
            cure = f"If it has only just started, ask again in 15 seconds. {read_why}"
            return Check("sampler", WARNING, "it has written no sample in the last minute", cure)
    except (AgentError, OSError) as error:
        return Check("sampler", WARNING, describe(error), "Run it as root, and see whether 'systemctl status' answers")
    return Check("sampler", OK, f"{units.SAMPLER_NAME} is writing samples")


def _has_recent_sample(folder: str) -> bool:
    try:
        status = os.lstat(os.path.join(folder, files.CURRENT))
        return status.st_size > 0 and time.time() - status.st_mtime < _OLDEST_SAMPLE_SECONDS
    except FileNotFoundError:  # A report may have just taken the file.
        return os.path.isdir(folder) and time.time() - os.stat(folder).st_mtime < _OLDEST_SAMPLE_SECONDS


def _systemd_says(host: Host, question: str, unit: str) -> bool:
    return isolated(lambda: host.run("systemctl", question, unit).status == 0, host.timeout)


def _spool(state_dir: str) -> Check:
    nearest = state_dir
    while not os.path.exists(nearest):
        nearest = os.path.dirname(nearest)
    try:
        if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
            return Check(
                "spool",
                FAILED,
                f"{nearest} is not a writable folder",
                "Create it as a writable folder, and run as root",
            )
        space = os.statvfs(nearest)
        waiting = {each.folder: len(each.paths()) for each in every_spool(state_dir) if each.paths()}
    except OSError as error:
        return Check("spool", FAILED, describe(error), _SUDO)
    if space.f_bfree * space.f_frsize < _LEAST_FREE_BYTES:
        return Check("spool", FAILED, f"{nearest} is full, so a report gets one attempt", "Free some space there")
    if waiting:
        return Check("spool", WARNING, f"reports that wait: {sum(waiting.values())}", _how_to_send(waiting, state_dir))
    return Check("spool", OK, "no report waits")


def _how_to_send(folders: Iterable[str], state_dir: str) -> str:
    cure = "Once the server accepts them, run 'push'"
    others = ", ".join(folder for folder in folders if folder != host_spool(state_dir).folder)
    if others:
        cure += f". Those in {others} go only with an operator's --token or DISKSCAPE_TOKEN; delete them if unwanted"
    return cure
