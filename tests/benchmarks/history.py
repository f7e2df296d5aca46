"""Writes a year's history straight into the tables. Its ids are negative, so that it sorts before the present."""

_MONTHS = "generate_series(1, 12) AS month"
_THEN = "now() - month * interval '30 days'"
_SNAPSHOTS = f"""
INSERT INTO snapshots (id, host_id, report_id, at, until, cause, configuration, topology, news, changes, sids)
SELECT -(id * 12 + month), host_id, report_id, {_THEN}, {_THEN} + interval '30 days', 'report', configuration,
    topology, 'changed', changes, sids
FROM snapshots, {_MONTHS} WHERE until IS NULL
"""
_FINDINGS = f"""
INSERT INTO findings (id, host_id, rule, subject, mount, severity, severity_rank, view, relies_on, opened_at,
    changed_at, closed_at)
SELECT -(hosts.id * 12 + month), hosts.id, rule, subject, mount, severity, severity_rank, view, relies_on, {_THEN},
    {_THEN} + interval '2 days', {_THEN} + interval '2 days'
FROM hosts, {_MONTHS}, (SELECT * FROM findings ORDER BY severity_rank DESC LIMIT 1) AS model
"""
_EVENTS = """
INSERT INTO finding_events (id, finding_id, kind, at, recorded_at, severity, detail, rule_version, policy_version,
    cause)
SELECT findings.id * 2 + step, findings.id, kind, at, at, findings.severity, detail, 1, 0, 'report'
FROM findings, LATERAL (VALUES (0, 'opened', opened_at), (1, 'resolved', closed_at)) AS life (step, kind, at),
    (SELECT detail FROM finding_events LIMIT 1) AS model
WHERE findings.id < 0
"""
_SPACE = """
INSERT INTO space_samples (host_id, at, first_of_day, bytes_by_mount)
SELECT host_id, now() - step * interval '15 minutes', mod(step, 96) = 0, bytes_by_mount
FROM (SELECT DISTINCT ON (host_id) * FROM space_samples ORDER BY host_id LIMIT 50) AS latest,
    generate_series(4, 365 * 96) AS step
WHERE step < 7 * 96 OR mod(step, 96) = 0
"""


def write_a_year(db):
    for statement in (_SNAPSHOTS, _FINDINGS, _EVENTS, _SPACE):
        db.execute(statement)
    db.execute("UPDATE hosts SET created_at = now() - interval '1 year'")
    db.execute("VACUUM ANALYZE")
