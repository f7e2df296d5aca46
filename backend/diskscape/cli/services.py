"""The commands that run Diskscape: `serve`, `demo`, `worker`, `beat` and `migrate`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from diskscape import __version__
from diskscape.cli.failures import explained
from diskscape.cli.output import Output, show

if TYPE_CHECKING:
    from diskscape.server.runtime import Runtime
    from diskscape.server.settings import Settings

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
PemFile = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A PEM file, to serve HTTPS.")]
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8470


def serve(
    host: Host = DEFAULT_HOST, port: Port = DEFAULT_PORT, tls_cert: PemFile = None, tls_key: PemFile = None
) -> None:
    """Migrate the database, then serve the API and the dashboard.

    \b
    Examples:
      diskscape serve
      diskscape serve --host 0.0.0.0 --tls-cert fullchain.pem --tls-key key.pem
    """
    from diskscape.server import serve as server
    from diskscape.server.accounts.users import FIRST_ADMIN, create_first_admin
    from diskscape.server.db.audit import Actor
    from diskscape.server.logs import start_logging
    from diskscape.server.operations.data_folder import sole_server

    address = server.Address(host, port, tls_cert, tls_key)
    with explained():
        settings = start_logging("serve")
        with server.listen(address) as listener, sole_server(settings):
            runtime = _open(settings)

            def announce() -> None:
                with runtime.transaction() as db:
                    password = create_first_admin(db, Actor("first start", runtime.now()))
                lines = [f"Diskscape is at {settings.public_url or address.url}"]
                if password:
                    lines.append(f"Sign in as {FIRST_ADMIN} with the temporary password {password}")
                lines.append(f"If a password is lost: diskscape user reset-password {FIRST_ADMIN}")
                print("\n".join(lines), flush=True)

            server.serve(runtime, address, listener, announce)


def demo(host: Host = DEFAULT_HOST, port: Port = DEFAULT_PORT) -> None:
    """Serve an example landscape from a temporary folder, with a simulated Azure on loopback.

    \b
    Examples:
      diskscape demo
      diskscape demo --port 9000
    """
    from diskscape.demo.run import run_demo
    from diskscape.server.logs import configure_logging
    from diskscape.server.serve import Address

    configure_logging("demo", level="warning")
    with explained():
        run_demo(Address(host, port))


def worker() -> None:
    """Check hosts and sweep Azure. Needs DISKSCAPE_REDIS_URL.

    \b
    Examples:
      DISKSCAPE_REDIS_URL=redis://localhost:6379/0 diskscape worker
    """
    from diskscape.server.worker.processes import run_worker

    with explained():
        run_worker(_open_for_celery("worker"))


def beat() -> None:
    """Wake the workers for sweeps and for pending work. Needs DISKSCAPE_REDIS_URL.

    \b
    Examples:
      DISKSCAPE_REDIS_URL=redis://localhost:6379/0 diskscape beat
    """
    from diskscape.server.worker.processes import run_beat

    with explained():
        run_beat(_open_for_celery("beat"))


def migrate(output: Output = "text") -> None:
    """Bring the database's schema up to date. The server, a worker and beat do this too when they start.

    \b
    Examples:
      diskscape backup before-upgrade.backup && diskscape migrate
      diskscape migrate --format json
    """
    from diskscape.server.db.migrate import head
    from diskscape.server.logs import start_logging
    from diskscape.server.runtime import Runtime

    with explained():
        Runtime.open(start_logging("migrate"))
    show(output, {"revision": head()}, "The database is up to date.")


def _open(settings: "Settings") -> "Runtime":
    from diskscape.server.runtime import Runtime

    runtime = Runtime.open(settings)
    logging.getLogger(__name__).info("starting Diskscape %s on %s", __version__, runtime.engine.dialect.name)
    return runtime


def _open_for_celery(service: str) -> "Runtime":
    from diskscape.server.errors import Invalid
    from diskscape.server.logs import start_logging
    from diskscape.server.operations.data_folder import notice_of_creation
    from diskscape.server.operations.probes import CLUSTERED, check_redis

    notice = notice_of_creation(settings := start_logging(service))
    # Whatever else is wrong with Redis may pass, and Celery waits for that.
    if check_redis(settings) == CLUSTERED:
        raise Invalid(f"{CLUSTERED.detail} {CLUSTERED.cure}")
    runtime = _open(settings)
    if notice:
        logging.getLogger(__name__).warning("%s", notice)
    return runtime
