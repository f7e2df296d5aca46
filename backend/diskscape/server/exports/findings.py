"""Open findings, a row each."""

from diskscape.server.accounts.auth import Caller
from diskscape.server.db.judging import Finding
from diskscape.server.exports.sheets import Rows
from diskscape.server.landscape import findings

COLUMNS = {
    "Severity": 10,
    "SID": 9,
    "Landscape": 12,
    "Host": 16,
    "Mount": 28,
    "LUNs": 10,
    "Rule": 24,
    "Summary": 60,
    "Expected": 30,
    "Observed": 30,
    "Opened (UTC)": 17,
    "Last report (UTC)": 17,
    "Waived": 9,
    "Unconfirmed because": 30,
    "Fix": 60,
    "Source": 40,
    "Volume": 28,
    "Suspected": 11,
    "Owner": 20,
    "Due": 12,
}
_AT_ONCE = 500


def rows(caller: Caller, query: findings.FindingQuery) -> Rows:
    with caller.reading() as db:
        ids = db.scalars(query.with_only_columns(Finding.id)).all()
    for start in range(0, len(ids), _AT_ONCE):
        # A slow download must not hold a connection.
        with caller.reading() as db:
            found = findings.load(db, findings.open_findings().where(Finding.id.in_(ids[start : start + _AT_ONCE])))
        for each in found:
            yield (
                each.severity,
                " ".join(system.sid for system in each.systems),
                each.landscape,
                each.host,
                each.mount,
                " ".join(map(str, each.luns)),
                each.rule,
                each.summary,
                each.expected,
                each.observed,
                each.opened_at,
                each.reported_at if each.has_reported else None,
                "yes" if each.waived else "no",
                each.held_reason,
                each.fix,
                each.reference,
                each.volume or each.mount,
                "yes" if each.suspected else "no",
                each.owner.name if each.owner else None,
                each.due_on.isoformat() if each.due_on else None,
            )
