from diskscape.core.sources.capture import Capture
from diskscape.server.reports.parsed import evidence_of


def test_evidence_is_shared_only_between_small_reports_with_the_same_files_and_errors():
    files = {"hostname.txt": "db01"}
    large = Capture(files | {"notes.txt": "x" * 300_000})
    first = evidence_of(Capture(files))

    assert evidence_of(Capture(dict(files))) is first
    assert evidence_of(Capture({"hostname.txt": "db02"})).hostname == "db02"
    assert list(evidence_of(Capture(files, {"df.txt": "timed out"})).problems) == ["df.txt"]
    assert evidence_of(large) is not evidence_of(large)
    assert evidence_of(large).hostname == first.hostname == "db01"
