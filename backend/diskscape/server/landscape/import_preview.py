"""Says what an import would do. It stands above `reports`, since it needs the policy and Azure's facts."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from diskscape.core.assemble.build import assemble
from diskscape.core.assemble.shares import share_paths
from diskscape.core.evaluate import Judgement, evaluate
from diskscape.core.policy.model import HostPolicy
from diskscape.core.rules.support.context import Context
from diskscape.core.views import check_view
from diskscape.core.views.inventory import doubt_about_vm, inventory
from diskscape.server.accounts.auth import Caller
from diskscape.server.azure import facts, shares
from diskscape.server.db.audit import fields
from diskscape.server.db.hosts import Host
from diskscape.server.db.landscapes import DEFAULT_LANDSCAPE, find_landscape, name_for_new_hosts
from diskscape.server.db.policy import environments_around
from diskscape.server.db.reports import Report
from diskscape.server.errors import Conflict
from diskscape.server.hosts import matching
from diskscape.server.policy import corrections, versions
from diskscape.server.reports.captures import Imported, read_import
from diskscape.server.reports.schemas import ImportIn, ImportPreviewOut, KnownHostOut


def preview(caller: Caller, body: ImportIn) -> ImportPreviewOut:
    imported = read_import(body, caller.now)
    known, refusal, is_outdated = None, None, False
    warnings = [doubt] if imported.evidence.arm and (doubt := doubt_about_vm(imported.stored)) else []
    with caller.reading() as db:
        try:
            host, hostname = imported.match(db)
        except Conflict as conflict:
            host, hostname, refusal = None, imported.hostname or imported.vm_name, str(conflict)
        if host:
            known = KnownHostOut(**fields(host, "id", "name", "landscape"), has_agent=matching.has_agent(db, host))
            newest = db.scalar(select(func.max(Report.collected_at)).where(Report.host_id == host.id))
            is_outdated = newest is not None and imported.collected_at < newest <= caller.now
            warnings += _warnings(known, body.landscape, hostname, is_outdated)
        judgement = _judged(db, caller, imported, host or _as_new(db, body.landscape or DEFAULT_LANDSCAPE), hostname)
    return ImportPreviewOut(
        hostname=hostname,
        existing_host=known,
        files=inventory(imported.received),
        warnings=warnings,
        refusal=refusal or imported.refusal(hostname),
        collected_at=imported.collected_at,
        is_outdated=is_outdated,
        recordings=sorted(imported.load.files),
        check=check_view(judgement, hostname or "unnamed"),
    )


def _as_new(db: Session, landscape: str) -> Host:
    """It is never stored."""
    known = find_landscape(db, name_for_new_hosts(db, landscape))
    return Host(landscape_id=known and known.id, landscape=known.name if known else landscape)


def _judged(db: Session, caller: Caller, imported: Imported, host: Host, hostname: str | None) -> Judgement:
    policy = HostPolicy(versions.in_force(db)[1], host.landscape, environments_around(db, host))
    evidence = imported.evidence
    swept = facts.reading(db, host.resource_id or imported.identity.resource_id, caller.settings)
    is_overtaken = swept and evidence.arm and swept.stale_at <= imported.collected_at
    assembled = assemble(
        evidence,
        caller.now,
        reported_at=imported.collected_at,
        arm=None if is_overtaken else swept,
        corrections=map(corrections.as_correction, corrections.rows_of(db, host.id)),
        declarations=map(corrections.as_declaration, corrections.declared_of(db, host.id)),
        shares=shares.known_shares(db, share_paths(evidence), caller.settings, caller.now),
        policy=policy,
        hostname=hostname,
    )
    return evaluate(assembled, Context(caller.now), policy)


def _warnings(host: KnownHostOut, landscape: str | None, hostname: str | None, is_outdated: bool) -> list[str]:
    if is_outdated:
        return [
            f"{host.name} has newer evidence than this capture. The import changes neither its findings nor its status."
        ]
    elsewhere = (landscape or host.landscape).casefold() != host.landscape.casefold()
    warnings = {
        f"{host.name} has an agent. The import replaces its more detailed report until the next one.": host.has_agent,
        f"{host.name} stays in the landscape {host.landscape}.": elsewhere,
        f"{host.name} will be renamed to {hostname}.": hostname != host.name,
    }
    return [warning for warning, applies in warnings.items() if applies]
