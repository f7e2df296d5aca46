"""The commands. What the timer's `push` does not need is imported where it is used: a zipapp has no bytecode, so
every run compiles all that it imports."""

import contextlib
import os
import shlex
import sys
from argparse import Namespace
from typing import Sequence, Tuple

from diskscape_agent import arguments, config, spool
from diskscape_agent.bench import signals
from diskscape_agent.client import Client, read_ca_file
from diskscape_agent.collect import Capture, collect
from diskscape_agent.console import say, warn
from diskscape_agent.errors import AgentError, describe
from diskscape_agent.host import Host
from diskscape_agent.push import Sender, host_spool, operator_spool
from diskscape_agent.sampler.handover import Handover

DONE = 0
FAILED = 1
AWAITS_ACCEPTANCE = 3
INTERRUPTED = 130


def run(argv: Sequence[str]) -> int:
    options = arguments.parse(argv)
    commands = {
        "collect": _collect,
        "enrol": _enrol,
        "push": _push,
        "bench": _bench,
        "doctor": _doctor,
        "upgrade": _upgrade,
        "uninstall": _uninstall,
    }
    try:
        status = commands[options.command](options)
    except (AgentError, OSError) as error:
        needs_root = isinstance(error, PermissionError) and os.geteuid() != 0
        warn(describe(error) + (" (run it with sudo)" if needs_root else ""))
        status = FAILED
    except KeyboardInterrupt:
        status = INTERRUPTED
    except signals.Stopped as stop:
        with contextlib.suppress(OSError):  # After SIGHUP there is no terminal.
            warn("stopped, and no result is kept")
        status = stop.exit_status
    return status


def _collect(options: Namespace) -> int:
    from diskscape_agent import capture_files

    capture_files.check_replaceable(options.output)  # Refuse before the wait, not after it.
    capture = _collect_aloud(Host(options.root, options.imds_url, options.timeout))
    capture_files.write(capture, options.output)
    say(f"Wrote {len(capture.files)} files to {options.output}.")
    return DONE


def _enrol(options: Namespace) -> int:
    from diskscape_agent.enrol import enrol
    from diskscape_agent.install import install
    from diskscape_agent.sampler import service

    host = Host(options.root, options.imds_url, options.timeout)
    client = Client(options.server, read_ca_file(options.ca_file) if options.ca_file else None, options.proxy)
    config_dir, state_dir = _config_dir(options), _state_dir(options)
    with spool.locked(state_dir):
        secret, accepted = enrol(host, client, options.token, config_dir, state_dir)
        status = DONE if accepted else AWAITS_ACCEPTANCE
        if not options.no_timer:
            try:
                changed = install(host, config_dir, state_dir)
                service.set_up(host, config_dir, options.sampler, restart=changed)
            except (AgentError, OSError) as error:
                warn(f"no timer was installed: {describe(error)}. Fix that and run the same command again")
                status = FAILED
        if accepted:
            Sender(client, secret, host_spool(state_dir)).push(_collect_aloud(host))
    return status


def _push(options: Namespace) -> int:
    state_dir = _state_dir(options)
    saved, sender = _destination(options, state_dir)
    host = Host(options.root, options.imds_url or saved.imds_url, options.timeout)
    with spool.locked(state_dir):
        capture = _read_capture(options.capture) if options.capture else _collect_aloud(host)
        samples = Handover(host)
        if not (options.capture or options.server):  # They are this host's, and for its own server.
            samples.add_to(capture)
        sender.push(capture, samples)
    dmi_uuid = capture.files.get("dmi-uuid.txt", "").strip()
    if dmi_uuid and dmi_uuid != saved.dmi_uuid and not (options.token or options.capture):
        # The server has accepted this clone, so a later `enrol` must keep its secret.
        config.save(_config_dir(options), config.ACTIVE, saved._replace(dmi_uuid=dmi_uuid))
    return DONE


def _bench(options: Namespace) -> int:
    from diskscape_agent import capture_files
    from diskscape_agent.bench import command, figures, profiles, result, volume
    from diskscape_agent.bench.plan import Plan

    state_dir, as_json = _state_dir(options), options.format == "json"
    messages = sys.stderr if as_json else sys.stdout
    # Whatever would keep the result from being stored is refused before the load, not after it.
    saved, sender = (None, None) if options.output or options.dry_run else _destination(options, state_dir)
    if options.output:
        capture_files.check_writable(options.output)
    host = Host(options.root, options.imds_url or (saved.imds_url if saved else None), options.timeout)
    with signals.raising(), volume.opened(host, options.mount) as target:
        point = target.mount.point
        plan = Plan(profiles.chosen(options.profile, point), options.size, options.runtime, options.warm, options.force)
        if options.dry_run:
            command.dry_run(host, target, plan, as_json)
            return DONE
        with contextlib.redirect_stdout(messages):
            runs = command.measure(host, target, plan, state_dir, ask=not options.yes)
    say(figures.as_json(point, runs) if as_json else f"\n{figures.table(runs)}\n")
    capture = _collect_aloud(host)  # Now, so that the scratch file does not count as used space.
    for name, text in result.files(point, plan, runs).items():
        capture.add_file(name, text)
    with contextlib.redirect_stdout(messages):
        if sender:
            with spool.locked(state_dir, wait=True):
                sender.push(capture)
        else:
            capture_files.write(capture, options.output)
            say(f"Wrote the result to {options.output}. To send it: push --capture {shlex.quote(options.output)}")
    return DONE if len(runs) == len(plan.profiles) and not any(run.exit_status for run in runs) else FAILED


def _doctor(options: Namespace) -> int:
    from diskscape_agent import doctor

    host = Host(options.root, options.imds_url, options.timeout)
    checks = doctor.examine(host, _config_dir(options), _state_dir(options))
    say(doctor.as_json(checks) if options.format == "json" else doctor.as_text(checks))
    return DONE if doctor.passed(checks) else FAILED


def _upgrade(options: Namespace) -> int:
    from diskscape_agent import upgrade

    host, folders = Host(options.root), (_config_dir(options), _state_dir(options))
    if options.this_file:
        upgrade.to_this_file(host, options.sha256, options.sampler, *folders)
    else:
        saved = _enrolment(options)
        client = Client(saved.server, saved.ca_pem, saved.proxy)
        upgrade.from_server(host, client, options.sha256, options.sampler, *folders)
    return DONE


def _uninstall(options: Namespace) -> int:
    from diskscape_agent.uninstall import uninstall

    uninstall(Host(options.root), _config_dir(options), _state_dir(options), options.force)
    return DONE


def _destination(options: Namespace, state_dir: str) -> Tuple[config.Config, Sender]:
    if options.server:
        saved = config.Config(options.server, options.token, None, None, None, None)
    else:
        saved = _enrolment(options)
    ca_pem = read_ca_file(options.ca_file) if options.ca_file else saved.ca_pem
    client = Client(saved.server, ca_pem, options.proxy or saved.proxy)
    if options.token:
        advice = _exported_token_advice(options) if options.token_is_exported else None
        return saved, Sender(client, options.token, operator_spool(state_dir, client.server), advice)
    return saved, Sender(client, saved.secret, host_spool(state_dir))


def _exported_token_advice(options: Namespace) -> str:
    """`diskscape gate` reads the same variable, so it may have been set for that and forgotten."""
    if options.server:
        return "The token came from DISKSCAPE_TOKEN, and must be an operator's"
    return "The token came from DISKSCAPE_TOKEN; unset that to use this host's own credential"


def _enrolment(options: Namespace) -> config.Config:
    saved = config.load(_config_dir(options))
    if saved is None:
        raise AgentError(
            f"this host is not enrolled ({_config_dir(options)} has no {config.ACTIVE}); run 'enrol'"
            + (", or give --server and an operator's --token" if "server" in options else "")
            + (", or keep the result with --output" if options.command == "bench" else "")
        )
    return saved


def _read_capture(path: str) -> Capture:
    from diskscape_agent import capture_files

    return capture_files.read(path)


def _collect_aloud(host: Host) -> Capture:
    capture = collect(host)
    for name, why in capture.errors.items():
        warn(f"{name}: {why}")
    return capture


def _config_dir(options: Namespace) -> str:
    return str(options.config_dir or Host(options.root).path(config.DEFAULT_CONFIG_DIR))


def _state_dir(options: Namespace) -> str:
    host = Host(options.root)
    if options.state_dir:
        return str(options.state_dir)
    needs_no_enrolment = options.command in ("push", "bench") and (options.token or getattr(options, "output", None))
    if needs_no_enrolment and os.geteuid() != 0 and not host.root:
        return os.path.expanduser("~/.local/state/diskscape-agent")  # An operator's own account.
    return host.path(config.DEFAULT_STATE_DIR)
