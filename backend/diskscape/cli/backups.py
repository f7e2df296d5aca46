"""`diskscape backup`, `restore` and `move-to-postgresql`."""

import os
import signal
import stat
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from diskscape.cli.failures import explained
from diskscape.cli.output import Output, progress, show

if TYPE_CHECKING:
    from diskscape.server.operations.backup.contents import Manifest
    from diskscape.server.settings import Settings

Replace = Annotated[bool, typer.Option("--replace", help="Discard the data that the database holds now.")]
_PIPE = Path("-")


def backup(
    file: Annotated[Path, typer.Argument(help="Where to write it; - for standard output.", dir_okay=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Replace FILE, once the new backup is complete.")] = False,
    output: Output = "text",
) -> None:
    """Write the whole database to a file, also while the server runs.

    It changes and migrates nothing. The file restores to SQLite and to PostgreSQL.

    \b
    Examples:
      diskscape backup /var/backups/diskscape-$(date +%F).backup
      diskscape backup - | ssh vault 'umask 077; cat > diskscape.backup'
    """
    from diskscape.server.db.read_only import database_name, snapshot
    from diskscape.server.operations.backup import file as backup_file
    from diskscape.server.operations.backup.reading import contents_of
    from diskscape.server.settings import load_settings

    with _tidily():
        _check_destination(file, replace)
        destination = nullcontext(sys.stdout.buffer) if file == _PIPE else backup_file.replacing(file)
        with (
            snapshot(settings := load_settings()) as db,
            progress("Backing up") as advance,
            destination as stream,
            contents_of(db) as contents,
        ):
            backup_file.write(contents.watched(advance), stream)
            stream.flush()
    source = database_name(settings)
    if file == _PIPE:
        print(f"Backed up {source}.", file=sys.stderr)
    else:
        text = f"Wrote {{}} to {file}.\nIt is a backup of {source}."
        _summarise(output, contents.manifest, text, file=str(file), bytes=file.stat().st_size, source=source)


def _check_destination(file: Path, replace: bool) -> None:
    from diskscape.server.errors import Invalid
    from diskscape.server.operations.backup.file import is_backup

    if file == _PIPE:
        if sys.stdout.isatty():
            raise Invalid("A backup is not text. Redirect standard output, or name a file.")
        # The shell has made the file, as a rule readable by everyone.
        if stat.S_ISREG(mode := os.fstat(sys.stdout.fileno()).st_mode) and mode & 0o077:
            try:
                os.fchmod(sys.stdout.fileno(), 0o600)
            except PermissionError:
                raise Invalid(
                    "A backup holds secrets, and others can read the file at standard output. Run `umask 077` first."
                ) from None
    elif not file.parent.is_dir():
        raise Invalid(f"There is no folder {file.parent}.")
    elif file.exists() and not is_backup(file):
        raise Invalid(f"{file} exists and is not a backup, so it is left alone. Choose another name.")
    elif file.exists() and not replace:
        raise Invalid(f"{file} exists. Choose another name, or add --replace.")


def restore(
    file: Annotated[Path, typer.Argument(help="What diskscape backup wrote; - for standard input.")],
    replace: Replace = False,
    check: Annotated[bool, typer.Option("--check", help="Only read FILE, and say whether it is complete.")] = False,
    output: Output = "text",
) -> None:
    """Fill the database from a backup, and migrate it. Stop the server, workers and beat first.

    If anything fails, the database stays as it was.

    \b
    Examples:
      diskscape restore diskscape.backup
      diskscape restore diskscape.backup --replace
      diskscape restore diskscape.backup --check
    """
    from diskscape.server.operations.backup import file as backup_file
    from diskscape.server.operations.backup import restoring
    from diskscape.server.settings import load_settings

    with _tidily(), nullcontext(sys.stdin.buffer) if file == _PIPE else file.open("rb") as stream:
        with progress("Checking" if check else "Restoring") as advance:
            contents, kept = backup_file.read(stream).watched(advance), None
            if check:
                deque(contents.rows, maxlen=0)
            else:
                kept = restoring.restore(load_settings(), contents, replace)
        text = "The backup is complete: {}." if check else "Restored {}."
        text += f"\nThe database that it replaced is kept as {kept}." if kept else ""
        _summarise(output, contents.manifest, text, replaced=kept and str(kept))


def move_to_postgresql(replace: Replace = False, output: Output = "text") -> None:
    """Copy the SQLite database in DISKSCAPE_DATA_DIR to the PostgreSQL of DISKSCAPE_DATABASE_URL.

    Stop the server first. The SQLite file stays as it is, and is refused from then on.

    \b
    Examples:
      export DISKSCAPE_DATABASE_URL=postgresql://diskscape@db.example.com/diskscape
      diskscape move-to-postgresql
    """
    from diskscape.server.db.read_only import snapshot, sqlite_file
    from diskscape.server.errors import Invalid
    from diskscape.server.operations.backup import restoring
    from diskscape.server.operations.backup.reading import contents_of
    from diskscape.server.operations.data_folder import sole_server
    from diskscape.server.settings import load_settings

    with _tidily():
        if not (target := load_settings()).database_url:
            raise Invalid("Set DISKSCAPE_DATABASE_URL to the PostgreSQL database to move to.")
        source = target.model_copy(update={"database_url": None})
        with snapshot(source) as db, sole_server(source, restoring.STOP_FIRST), progress("Moving") as advance:
            with contents_of(db) as contents:
                restoring.restore(target, contents.watched(advance), replace, "database.move")
            _retire(sqlite_file(source), target)
    text = f"Moved {{}}.\nStart Diskscape with DISKSCAPE_DATABASE_URL set. It now refuses {sqlite_file(source)}."
    _summarise(output, contents.manifest, text)


def _retire(file: Path, target: "Settings") -> None:
    from diskscape.server.db.moved import mark_moved
    from diskscape.server.db.read_only import database_name
    from diskscape.server.errors import Conflict
    from diskscape.server.runtime import wall_clock

    try:
        mark_moved(file, database_name(target), wall_clock())
    except OSError as error:
        raise Conflict(
            f"The data is in PostgreSQL now, but {file} could not be marked as moved: {error.strerror}. Move it to a "
            "folder that Diskscape does not use."
        ) from None


@contextmanager
def _tidily() -> Iterator[None]:
    """A timer's time-out ends it with SIGTERM, which by default would leave a half-written file behind."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with explained():
        yield


def _summarise(output: str, manifest: "Manifest", text: str, **more: object) -> None:
    what = f"{manifest.rows:,} rows of revision {manifest.revision}, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC"
    data = manifest.model_dump(exclude={"tables"}) | {"rows": manifest.rows, **more}
    show(output, data | {"tables": {table.name: table.rows for table in manifest.tables}}, text.replace("{}", what, 1))
