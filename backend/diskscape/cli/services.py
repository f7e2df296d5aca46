"""The commands that run Diskscape: `serve`, `demo`, `worker`, `beat` and `migrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from diskscape.cli.failures import explained

if TYPE_CHECKING:
    from diskscape.server.runtime import Runtime

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
PemFile = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A PEM file, to serve HTTPS.")]
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8470


def serve(
    host: Host = DEFAULT_HOST, port: Port = DEFAULT_PORT, tls_cert: PemFile = None, tls_key: PemFile = None
) -> None:
    """Migrate the database, then serve the API and the dashboard."""
    from diskscape.server import serve as server
    from diskscape.server.accounts.users import FIRST_ADMIN, create_first_admin
    from diskscape.server.db.audit import Actor
    from diskscape.server.runtime import Runtime
    from diskscape.server.settings import load_settings

    server.configure_logging()
    address = server.Address(host, port, tls_cert, tls_key)
    with explained():
        settings = load_settings()
        with server.listen(address) as listener, server.sole_server(settings):
            runtime = Runtime.open(settings)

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
    """Serve an example landscape from a temporary folder, with a stand-in for Azure on loopback."""
    from diskscape.demo.run import run_demo
    from diskscape.server.serve import Address, configure_logging

    configure_logging()
    with explained():
        run_demo(Address(host, port))


def worker() -> None:
    """Judge hosts and sweep Azure. Needs DISKSCAPE_REDIS_URL."""
    from diskscape.server.worker.processes import run_worker

    with explained():
        run_worker(_open())


def beat() -> None:
    """Wake the workers for sweeps and for work that is still owed. Needs DISKSCAPE_REDIS_URL."""
    from diskscape.server.worker.processes import run_beat

    with explained():
        run_beat(_open())


def migrate() -> None:
    """Bring the database's schema up to date. The other commands do this too."""
    with explained():
        _open()
    print("The database is up to date.")


def _open() -> "Runtime":
    from diskscape.server.runtime import Runtime
    from diskscape.server.serve import configure_logging
    from diskscape.server.settings import load_settings

    configure_logging()
    return Runtime.open(load_settings())
