"""`diskscape token` and `diskscape user`. They write rows, so they work beside a running server."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from diskscape.cli.failures import explained
from diskscape.cli.output import Output, show
from diskscape.core.sources.capture.text import printable

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from diskscape.server.db.audit import Actor

token = typer.Typer(help="Manage API tokens.", no_args_is_help=True)
user = typer.Typer(help="Manage users.", no_args_is_help=True)


@contextmanager
def _transaction() -> Iterator[tuple["Session", "Actor"]]:
    from diskscape.server.db.audit import Actor
    from diskscape.server.operations.data_folder import notice_of_creation
    from diskscape.server.runtime import Runtime
    from diskscape.server.settings import load_settings

    with explained():
        notice = notice_of_creation(settings := load_settings())
        runtime = Runtime.open(settings)
        if notice:
            print(notice, file=sys.stderr)
        with runtime.transaction() as db:
            yield db, Actor("command line", runtime.now())


@token.command("create")
def create_token(
    role: Annotated[Literal["viewer", "operator", "approver", "admin"], typer.Option(help="What the token may do.")],
    name: Annotated[str, typer.Option(help="What it is for, as the dashboard will list it.")] = "command line",
    owner: Annotated[str | None, typer.Option(help="The user as whom it acts.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=3650, help="Days until it expires.")] = None,
    landscape: Annotated[
        list[str] | None, typer.Option(help="Limit it to this landscape. Repeat it for several.", show_default="all")
    ] = None,
    output: Output = "text",
) -> None:
    """Print a new API token, alone, on standard output.

    \b
    Examples:
      diskscape token create --role viewer --name prometheus > diskscape.token
      diskscape token create --role operator --owner admin --days 30 --format json
      diskscape token create --role operator --landscape emea --landscape apac
    """
    from diskscape.server.accounts import tokens, users
    from diskscape.server.db.landscapes import find_landscape, ids_of, names_of

    names = [printable(each).strip() for each in landscape] if landscape else None
    if not all(0 < len(each) <= 100 for each in names or ()):
        raise typer.BadParameter("a name has 1 to 100 characters", param_hint="--landscape")
    with _transaction() as (db, actor):
        new = [each for each in names or () if not find_landscape(db, each)]
        person, ids = users.named(db, owner) if owner else None, ids_of(db, names)
        made, secret = tokens.create(db, actor, printable(name), role, person, days, ids)
        names = names_of(db, ids)
    for each in new:
        print(f"The landscape {each} is new, and has no hosts yet.", file=sys.stderr)
    about = {"id": made.id, "name": made.name, "role": made.role, "owner": owner, "expires_at": made.expires_at}
    show(output, {"token": secret, **about, "landscapes": names}, secret)


@token.command("list")
def list_tokens(output: Output = "text") -> None:
    """List the API tokens, with their roles, landscapes and owners. Secrets are not stored, so none is shown.

    \b
    Examples:
      diskscape token list
      diskscape token list --format json
    """
    from sqlalchemy import select

    from diskscape.server.accounts.auth import reaches_of
    from diskscape.server.db.accounts import ApiToken
    from diskscape.server.db.audit import fields
    from diskscape.server.db.landscapes import names_of

    items, rows = [], [["ID", "NAME", "ROLE", "LANDSCAPES", "OWNER", "STATE"]]
    with _transaction() as (db, actor):
        for each in db.scalars(select(ApiToken).order_by(ApiToken.id)).all():
            names, owner = names_of(db, reaches_of(db, each)["viewer"]), each.owner.username if each.owner else None
            state = "revoked" if each.revoked_at else "active" if each.is_live(actor.now) else "expired"
            own = fields(each, "id", "name", "role", "created_at", "expires_at", "revoked_at")
            items.append(own | {"landscapes": names, "owner": owner, "state": state})
            until = f" until {each.expires_at:%Y-%m-%d %H:%M} UTC" if state == "active" and each.expires_at else ""
            reach = "all" if names is None else ", ".join(names) or "none"
            rows.append([str(each.id), each.name, each.role, reach, owner or "none", state + until])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    show(output, {"items": items, "total": len(items)}, table if items else "There is no API token.")


@token.command("revoke")
def revoke_token(
    token_id: Annotated[
        int, typer.Argument(metavar="ID", min=1, max=2**53, help="As `diskscape token list` shows it.")
    ],
    output: Output = "text",
) -> None:
    """Revoke an API token at once, and the tokens that were made with it.

    \b
    Examples:
      diskscape token revoke 3
    """
    from diskscape.server.accounts import tokens
    from diskscape.server.db.accounts import ApiToken
    from diskscape.server.db.base import existing
    from diskscape.server.db.engine import lock

    with _transaction() as (db, actor):
        lock(db, "tokens")
        tokens.revoke(db, actor, found := existing(db, ApiToken, token_id, "token"))
    show(output, {"id": found.id, "revoked_at": found.revoked_at}, f"Token {found.id} ({found.name}) is revoked.")


@user.command()
def reset_password(username: str, output: Output = "text") -> None:
    """Print a temporary password for a user, and end their sessions.

    \b
    Examples:
      diskscape user reset-password admin
    """
    from diskscape.server.accounts import users

    with _transaction() as (db, actor):
        found = users.named(db, username)
        password = users.reset_password(db, actor, found)
    advice = (
        "It must be replaced at the next sign-in." if found.active else "An administrator must reactivate the user."
    )
    print(f"Temporary password of {found.username}. {advice}", file=sys.stderr)
    show(output, {"username": found.username, "password": password, "active": found.active}, password)
