"""A go-live record as a PDF."""

from reportlab.platypus import Flowable, PageBreak

from diskscape.server.golive.pdf.basis import basis
from diskscape.server.golive.pdf.benchmarks import benchmarks
from diskscape.server.golive.pdf.items import items, overview
from diskscape.server.golive.pdf.signatures import hashes, signatures
from diskscape.server.golive.pdf.topology import topologies
from diskscape.server.golive.pdf.verdict import RecordState, verdict
from diskscape.server.golive.pdf.waivers import waivers
from diskscape.server.golive.schemas import Record, RevocationOut
from diskscape.server.pdf.pages import Mark, bind
from diskscape.server.pdf.text import AMBER, RED

_MARKS = {"draft": Mark("DRAFT, NOT SIGNED", AMBER, "DRAFT"), "revoked": Mark("REVOKED, NOT VALID", RED, "REVOKED")}


def render(record: Record, seal: str | None, revocation: RevocationOut | None) -> bytes:
    """The same arguments give the same bytes. `seal` is None for a draft."""
    state: RecordState = "revoked" if revocation else "signed" if seal and record.signed else "draft"
    checklist, system = record.checklist, record.checklist.system

    def story() -> list[Flowable]:
        return [
            *verdict(record, state, revocation),
            *overview(checklist),
            *waivers(checklist),
            *signatures(record, revocation),
            *items(checklist),
            *topologies(checklist),
            *benchmarks(checklist),
            PageBreak(),
            *hashes(record, seal),
            *basis(record),
        ]

    return bind(
        story,
        f"Go-live record of {system.sid}, landscape {system.landscape}",
        f"Diskscape · {system.sid} · digest {record.digest[:12]}",
        _MARKS.get(state),
        title=f"Go-live record of {system.sid} ({state})",
        creator=f"Diskscape {checklist.diskscape_version}",
        subject=f"Digest {record.digest}",
    )
