"""`diskscape verify` and `diskscape gate`."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from diskscape.cli.output import Output, show
from diskscape.cli.remote import NoAnswer, Remote
from diskscape.core.history.seal import BadRecord
from diskscape.core.history.seal import verify as verify_record
from diskscape.core.sources.capture import UnusableCapture
from diskscape.core.sources.capture.text import decode, printable

_REFUSED, _CANNOT_TELL = 1, 3
_LARGEST_RECORD = 256 << 20
_INTACT = "The record is intact. Compare the seal with that on the PDF or in Diskscape: anyone can make a new one."


def verify(
    file: Annotated[Path, typer.Argument(help="The JSON of a go-live record.")], output: Output = "text"
) -> None:
    """Calculate the digest and the seal of a go-live record again.

    Exits with 0 if both match, 1 if the record was altered, and 3 if it is not a record.

    \b
    Examples:
      diskscape verify golive-PRD-5f0c1b2a9e77.json
      diskscape verify golive-PRD-5f0c1b2a9e77.json --format json | jq -r .seal
    """
    try:
        with file.open("rb") as stream:
            document = json.loads(decode(stream.read(_LARGEST_RECORD), str(file)), object_pairs_hook=_each_key_once)
        result = verify_record(document)
    except OSError as error:
        _stop(_CANNOT_TELL, f"{file} cannot be read: {error.strerror}")
    except UnusableCapture as error:
        _stop(_CANNOT_TELL, str(error))
    except (ValueError, RecursionError):
        _stop(_CANNOT_TELL, f"{file} is not JSON, or is cut off")
    except BadRecord as error:
        _stop(_CANNOT_TELL, f"{file}: {error}")
    is_intact, is_revoked = result.digest_holds and result.seal_holds, bool(document.get("revocation"))
    lines = [
        f"Digest {result.digest}  {'matches' if result.digest_holds else 'DIFFERS'}",
        f"Seal   {result.seal}  {'matches' if result.seal_holds else 'DIFFERS'}",
    ]
    if is_intact:
        lines += [_INTACT, *["The sign-off had been revoked when this file was downloaded."] * is_revoked]
    show(output, {"intact": is_intact, "revoked": is_revoked, **asdict(result)}, "\n".join(lines))
    if not is_intact:
        _stop(_REFUSED, "the record was altered after it was signed")


def _each_key_once(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Of a repeated key only the last would be hashed, while a reader sees the first."""
    if len(members := dict(pairs)) < len(pairs):
        _stop(_REFUSED, "the record was altered after it was signed: it repeats a key")
    return members


def gate(
    sid: Annotated[str, typer.Argument(metavar="SID")],
    server: Annotated[str, typer.Option(metavar="URL", help="HTTPS, unless it is loopback.")],
    token: Annotated[str, typer.Option(envvar="DISKSCAPE_TOKEN", help="An API token. The role viewer is enough.")],
    landscape: Annotated[str | None, typer.Option(help="Needed if several landscapes have this SID.")] = None,
    ca_file: Annotated[Path | None, typer.Option(help="Trust these certificates instead of the system's.")] = None,
    output: Output = "text",
) -> None:
    """Tell a deployment pipeline whether a system is signed off and unchanged.

    Exits with 0 if so, 1 if it is not signed, has changed or would not pass now, and 3 if that is not known.

    \b
    Examples:
      DISKSCAPE_TOKEN=... diskscape gate PRD --server https://diskscape.example.com
      diskscape gate PRD --server https://diskscape.example.com --landscape emea --format json
    """
    get = Remote(server, token, ca_file).get
    try:
        systems = get("/systems", sid=sid, **({"landscape": landscape} if landscape else {}))["items"]
        if len(systems) != 1:
            names = ", ".join(each["landscape"] for each in systems)
            _stop(_CANNOT_TELL, f"give --landscape: {sid} is in {names}" if systems else f"there is no system {sid}")
        answer = get(f"/systems/{systems[0]['id']}/gate")
        signoff, changes, doubts, is_open = (answer[key] for key in ("signoff", "changes", "doubts", "open"))
        newly_found, blockers = answer["newly_found"], answer["blockers"]
    except NoAnswer as error:
        _stop(_CANNOT_TELL, str(error))
    except (LookupError, TypeError):
        _stop(_CANNOT_TELL, "the answer does not come from a Diskscape server")
    state = _state(signoff, {"changed": changes, "newly-found": newly_found, "blocked": blockers}, is_open)
    if output == "json":
        facts = {
            "sid": sid,
            "state": state,
            "signoff": signoff,
            "changes": changes,
            "newly_found": newly_found,
            "blockers": blockers,
            "doubts": doubts,
        }
        print(json.dumps(facts, indent=2))
    match state:
        case "not-signed":
            _stop(_REFUSED, f"{sid} is not signed off")
        case "revoked":
            _stop(_REFUSED, f"the sign-off of {sid} was revoked")
        case "changed":
            _stop(_REFUSED, f"{sid} has changed since its sign-off:", changes)
        case "newly-found":
            _stop(_REFUSED, f"{sid} is unchanged, but newer rules have found problems since its sign-off:", newly_found)
        case "blocked":
            _stop(_REFUSED, f"{sid} is signed off, but would not pass now:", blockers)
        case "unknown":
            _stop(_CANNOT_TELL, f"{sid} is signed off, but a change may have gone unnoticed:", doubts)
    if output == "text":
        signed_at = datetime.fromisoformat(signoff["signed_at"]).astimezone(UTC)
        signed = f"by {signoff['signed_by']} on {signed_at:%d %b %Y at %H:%M} UTC, digest {signoff['digest']}"
        print(printable(f"{sid} is signed off and unchanged: {signed}"))


def _state(signoff: Mapping[str, object] | None, against: Mapping[str, object], is_open: object) -> str:
    if not signoff or signoff["revocation"]:
        return "revoked" if signoff else "not-signed"
    return next((state for state, lines in against.items() if lines), "signed" if is_open is True else "unknown")


def _stop(code: int, message: str, details: Sequence[str] = ()) -> NoReturn:
    print(f"diskscape: {printable(message)}", *(f"  {printable(line)}" for line in details), sep="\n", file=sys.stderr)
    raise typer.Exit(code)
