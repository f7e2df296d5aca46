"""Turns what can go wrong around the server into a message and exit code 1."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def explained() -> Iterator[None]:
    from sqlalchemy.exc import DatabaseError

    from diskscape.server.errors import Refusal

    try:
        yield
    except Refusal as refusal:
        sys.exit(f"diskscape: {refusal}")
    except DatabaseError as error:
        sys.exit(f"diskscape: the database cannot be used: {error.orig}")
    except OSError as error:
        sys.exit(f"diskscape: {error}")
