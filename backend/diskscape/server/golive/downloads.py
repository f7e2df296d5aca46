"""A go-live record as a file to download."""

import json

from fastapi import Response
from sqlalchemy.orm import Session

from diskscape.server.db.golive import Signoff
from diskscape.server.db.reach import reach_of
from diskscape.server.errors import Forbidden
from diskscape.server.golive.checklist import signoff_out
from diskscape.server.golive.schemas import Record, RevocationOut
from diskscape.server.policy import excerpts
from diskscape.server.web import attachment


def signed_json(db: Session, row: Signoff) -> Response:
    _refuse_other_landscapes(db, row)
    revocation = signoff_out(db, row).model_dump(mode="json")["revocation"]
    body = json.dumps({"seal": row.seal, "revocation": revocation, "record": row.record}, indent=1)
    name = _file_name(row.record["checklist"]["system"]["sid"], row.digest, "json")
    return Response(body, media_type="application/json", headers=name)


def signed_pdf(db: Session, row: Signoff) -> Response:
    _refuse_other_landscapes(db, row)
    return pdf(Record.model_validate(row.record), row.seal, signoff_out(db, row).revocation)


def pdf(record: Record, seal: str | None, revocation: RevocationOut | None) -> Response:
    # ReportLab is slow to import, and few requests need it.
    from diskscape.server.golive.pdf.document import render

    name = _file_name(record.checklist.system.sid, record.digest if seal else "draft", "pdf")
    return Response(render(record, seal, revocation), media_type="application/pdf", headers=name)


def _refuse_other_landscapes(db: Session, row: Signoff) -> None:
    """A sealed record cannot be cut, and one that was signed in a single landscape holds the whole policy."""
    if reach_of(db) is not None and excerpts.names_others(db, row.record["checklist"]["policy_text"]):
        raise Forbidden("This record holds the policy of other landscapes, so it needs a role in all landscapes.")


def _file_name(sid: str, mark: str, extension: str) -> dict[str, str]:
    return attachment(f"golive-{sid}-{mark[:12]}.{extension}")
