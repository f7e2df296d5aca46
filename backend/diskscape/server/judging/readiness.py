"""Stores a host's readiness whenever its evaluation is recorded in full. A routine report does not come here."""

from collections.abc import Iterable

from pydantic import TypeAdapter
from sqlalchemy.orm import Session

from diskscape.core.model.host import Host
from diskscape.core.readiness.verdicts import Verdict, nvme_verdict, premium_v2_verdicts, worst
from diskscape.server.db.engine import replace_rows
from diskscape.server.db.readiness import HostReadiness

VERDICTS = TypeAdapter(dict[str, list[Verdict]])
# PostgreSQL limits the size of an entry in an index.
_LONGEST_LABEL = 600


def record(db: Session, host_id: int, name: str, sids: Iterable[str], host: Host) -> None:
    verdicts = {"premium_v2": [verdict for _, verdict in premium_v2_verdicts(host)], "nvme": [nvme_verdict(host)]}
    values = {
        "label": " ".join([*sorted(sids), name])[-_LONGEST_LABEL:],
        "verdicts": VERDICTS.dump_python(verdicts),
        **{migration: worst(each) for migration, each in verdicts.items()},
    }
    replace_rows(db, HostReadiness, {"host_id": host_id, **values})
