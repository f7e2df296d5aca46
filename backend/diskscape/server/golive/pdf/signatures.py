"""Who signed, the hashes of what they signed, and how to check those."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from diskscape.server.golive.pdf.wording import done
from diskscape.server.golive.schemas import Record, RevocationOut
from diskscape.server.pdf.blocks import Badge, chapter, section
from diskscape.server.pdf.text import CODE, RED, STRONG, Text, fact


def signatures(record: Record, revocation: RevocationOut | None) -> Iterator[Flowable]:
    if not record.signed:
        yield from chapter("Signatures", room=70)
        yield Text("None: this is a draft. People sign in Diskscape, not on this document.", STRONG, before=4)
        return
    yield from chapter("Signatures", room=200)
    for title, signature in (("Submitted", record.submitted), ("Signed", record.signed)):
        if signature:
            yield from section(title)
            yield fact("On", done(signature.at, signature.by), STRONG)
            yield fact("Comment", signature.comment or "None")
    if revocation:
        yield from section("Revoked", Badge("not valid", RED, solid=True))
        yield fact("On", done(revocation.revoked_at, revocation.revoked_by), STRONG)
        yield fact("Reason", revocation.reason)


def hashes(record: Record, seal: str | None) -> Iterator[Flowable]:
    sid = record.checklist.system.sid
    yield from chapter("Appendix A: Digest and seal")
    yield fact("Digest", record.digest, CODE, before=4)
    yield fact(
        "", "SHA-256 of the facts that a signature covers: configuration, findings, waivers, ticks and benchmarks."
    )
    if not seal:
        yield fact(
            "Seal", "None, until it is signed. The digest of a draft changes whenever those facts change.", before=5
        )
        return
    yield fact("Seal", seal, CODE, before=5)
    yield fact("", "SHA-256 of the whole record, with its people, times and comments. A revocation is not part of it.")
    yield fact("To verify them", "Download the record as JSON from Diskscape, and run:", before=5)
    yield fact("", f"diskscape verify golive-{sid}-{record.digest[:12]}.json", CODE)
    yield fact(
        "",
        "It must find the record intact, with the digest and the seal above. They are hashes, not cryptographic "
        "signatures, so compare the seal with the one in Diskscape or its audit log too.",
    )
    yield fact("The system today", "This exits with 0 only while the system is signed and unchanged:", before=5)
    yield fact("", f"diskscape gate {sid} --server URL", CODE)
