"""A go-live record as a PDF."""

import threading

from reportlab.platypus import PageBreak

from diskscape.server.golive.pdf import fonts
from diskscape.server.golive.pdf.basis import basis
from diskscape.server.golive.pdf.benchmarks import benchmarks
from diskscape.server.golive.pdf.items import items, overview
from diskscape.server.golive.pdf.pages import RecordState, bind
from diskscape.server.golive.pdf.signatures import hashes, signatures
from diskscape.server.golive.pdf.topology import topologies
from diskscape.server.golive.pdf.verdict import verdict
from diskscape.server.golive.pdf.waivers import waivers
from diskscape.server.golive.schemas import Record, RevocationOut

# A ReportLab font cannot serve two documents at once.
_ONE_AT_A_TIME = threading.Lock()


def render(record: Record, seal: str | None, revocation: RevocationOut | None) -> bytes:
    """The same arguments give the same bytes. `seal` is None for a draft."""
    state: RecordState = "revoked" if revocation else "signed" if seal and record.signed else "draft"
    checklist = record.checklist
    with _ONE_AT_A_TIME:
        for name in (fonts.REGULAR, fonts.BOLD):
            fonts.loaded(name)
        story = [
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
        return bind(story, record, state)
